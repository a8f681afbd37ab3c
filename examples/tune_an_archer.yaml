# The units of tune_an_archer.py.
archetypes:
  archer:
    components:
      Faction: archers
      Health: 40
      Steering: {max_speed: 2}
      Sight: {range: 20}
      Weapon: {damage: 5, reach: 3, cooldown: 1}
    brain: duel
  raider:
    components:
      Faction: raiders
      Health: 60
      Steering: {max_speed: 4}
      Sight: {range: 20}
      Weapon: {damage: 15}
    brain: duel

trees:
  duel: [can_see, attack]
