# The knights of knight.py, with no Python. Run knight_in_yaml.py, and edit this file while it plays.

archetypes:
  knight:
    stats: {voice: 12}
    components:
      Faction: knights
      Health: 100
      Steering: {max_speed: 3}
      Sight: {range: 5}
      Weapon: {damage: 15}
      Sprite: {image: triangle, tint: 0x9FD8FFFF}
    brain: knight
  orc:
    components:
      Faction: orcs
      Health: 120
      Weapon: {damage: 6}
      Sprite: {image: square, tint: 0x8FCB4AFF}
    brain: orc

machines:
  knight:
    transitions:
      - {to: run away, on: run away}
    states:
      on duty:
        transitions:
          - {to: attack, when: Sight.visible}
          - {to: assist, on: help}
        states:
          patrol:
            tree: {patrol: [[6, 5], [26, 5], [26, 13], [6, 13]], pace: 0.6}
            exit: {tell_nearby: leaving the patrol, radius: $voice}
          assist:
            tree: go_to_sender
            transitions: &back_to_duty
              - {to: on duty, on: success}
              - {to: on duty, on: failure}
      attack:
        enter: {tell_nearby: help, radius: $voice}
        tree: attack
        exit: {tell_nearby: medic, radius: $voice}
        transitions: *back_to_duty
      run away:
        tree: go_home
        transitions: {to: on duty, after: 8}

  orc:
    states:
      lurk:
        tree: {territory: {approach: 7, attack: 5}}
