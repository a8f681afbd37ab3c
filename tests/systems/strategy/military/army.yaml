# Nobody has anything to spend, so each test's armies are those that it places.
archetypes:
  unit:
    abstract: true
    components:
      Steering: {radius: 0.4, max_speed: 4, movement: foot}
      Sight: {range: 9}
      Think: {interval: 0.2}
      OrderQueue:
  peasant:
    extends: unit
    components: {Health: 40, Labourer: , Weapon: {damage: 5}}
    brain: obedient fighter
  soldier:
    extends: unit
    components: {Health: 100, Weapon: {damage: 16}}
    brain: obedient fighter
  sniper:
    extends: unit
    components: {Health: 20, Sight: {range: 14}, Weapon: {damage: 5, reach: 13, projectile_speed: 20}}
    brain: obedient fighter
  boat:
    extends: unit
    components:
      Health: 200
      Steering: {radius: 0.8, max_speed: 6, movement: boat}
      Sight: {range: 12}
      Ferry: {capacity: 4}
  hall: {components: {Health: 300, Footprint: [4, 4], Sight: {range: 11}, Depot: , ProductionQueue: }}
  farm: {components: {Health: 100, Footprint: [2, 2], Sight: {range: 4}}}
  tower:
    components:
      Health: 600
      Footprint: [2, 2]
      Sight: {range: 9}
      Think: {interval: 0.2}
      Weapon: {damage: 30, reach: 7, projectile_speed: 20}
    brain: obedient tower

tuning:
  Economy:
    goods: {gold: 0}
    supply_limit: 100
    catalogue:
      peasant: {cost: {gold: 50}, supply: 1, made_at: hall}
      soldier: {cost: {gold: 60}, supply: 1, made_at: hall}
      sniper: {cost: {gold: 60}, supply: 1, made_at: hall}
      boat: {cost: {gold: 60}, made_at: hall}
      hall: {cost: {gold: 200}, provides: 100}
      farm: {cost: {gold: 60}}
      tower: {cost: {gold: 90}}
  InfluenceMaps: {movement: foot}
