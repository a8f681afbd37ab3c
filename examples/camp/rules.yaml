# The camp's units. Images and particles are named here as they are in code.

archetypes:
  knight:
    components:
      Faction: knights
      Health: 400
      HealthBar: {above: 1.25, when_full: true}
      Steering: {radius: 0.35, max_speed: 2.5}
      Sight: {range: 6}
      Weapon: {damage: 12, cooldown: 0.6}
      Animator: knight
      Legs: {auto_flip: true}
    brain: knight
  slime:
    components:
      Faction: slimes
      Health: 40
      HealthBar: {width: 0.75}
      Steering: {radius: 0.35, max_speed: 1.2}
      Sight: {range: 30}
      Weapon: {damage: 4}
      Sprite: {image: slime, auto_flip: true}
    brain: slime

trees:
  knight:
    reactive: true
    selector:
      - [health_below: 0.3, heal: 300, show_particles: blessing]
      - attack
      - chase
      - go_home
  slime:
    reactive: true
    selector: [attack, chase, wander]
