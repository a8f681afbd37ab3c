archetypes:
  thief:
    components:
      Sprite: {image: thief, auto_flip: true, layer: 1}
      Mover:
      Collider: {radius: 0.35, layer: thief}
      View: {size: [21, 12]}
      Faction: thieves
  guard:
    components:
      Sprite: {image: guard, auto_flip: true, layer: 1}
      Faction: guards
      Sight: {range: 4.5, angle: 70}
      ViewCone:
      Steering: {radius: 0.4, max_speed: 3}
    brain: guard
  gem: {components: {Sprite: gem, Collider: {layer: gem, mask: thief, trigger: true}}}
  exit: {components: {Sprite: exit, Collider: {layer: exit, mask: thief, trigger: true}}}
trees:
  guard:
    reactive: true
    selector:
      - [can_see, play_sound: alert, chase, face]
      - investigate
      - sequence:
          - {wait: 0, up_to: 4}
          - {patrol: [[0, 0], [6, 0], [6, 3], [0, 3]], from_home: true, pause: 1, pace: 0.5}
