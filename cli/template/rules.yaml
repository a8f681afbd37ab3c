# Save this file while the game runs, and the game follows.

archetypes:
  hero:
    components:
      Sprite: {image: hero, auto_flip: true, layer: 1}
      Hero: {speed: 5, reload: 0.35}
      Mover:
      Collider: {radius: 0.35, layer: hero}
      View: {size: [21, 12]}
      Faction: heroes
      Health: 100
  bolt:
    components:
      Sprite: {image: glow, tint: 0xFFF0A0FF, layer: 2}
      Bullet: {damage: 10, radius: 0.25, mask: slime, lifetime: 0.6}
      Emitter: {particles: sparks, rate: 60}
  gem:
    components:
      Sprite: gem
      Gem:
      Collider: {layer: gem, mask: hero, trigger: true}
  slime:
    components:
      Sprite: {image: slime, auto_flip: true, layer: 1}
      Steering: {radius: 0.4, max_speed: 3}
      Collider: {layer: slime}
      Faction: slimes
      Health: 30
      HealthBar:
      Sight: {range: 7}
      Weapon: {damage: 15}
    brain: slime

trees:
  slime:
    reactive: true
    selector:
      - [can_see, attack]
      - search: {seconds: 3}
      - wander: {radius: 4}
