# The units of crossfire.py. Brutes that wait for a token stand in the spitters' line of fire.
archetypes:
  brawler:
    abstract: true
    components:
      Steering: {radius: 0.45, max_speed: 2.5}
      Collider:
      Sight: {range: 30}
      HealthBar:
      HitReactions: {heavy_twitch: 10}
      LeavesBody:
    brain: brawl
  brute:
    extends: brawler
    components:
      Faction: demons
      Health: 150
      Weapon: {damage: 12}
      TokenHolder: {kind: melee}
      Sprite: {image: square, scale: 0.9, tint: 0xF0C8A0FF}
  spitter:
    extends: brawler
    components:
      Faction: demons
      Health: 60
      Weapon: {damage: 6, reach: 12, projectile_speed: 12, projectile_image: glow}
      Unguided: {spread: 12}
      TokenHolder: {kind: ranged, uses: 1}
      Sprite: {image: triangle, tint: 0xA8F070FF}
  decoy:
    components:
      Faction: marines
      Health: .inf
      Steering: {mode: hold}
      Collider:
      TokenPool:
      Sprite: {image: circle, tint: 0x5AA2FFFF}

trees:
  brawl: [can_see, attack]
