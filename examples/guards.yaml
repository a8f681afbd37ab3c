# Guards and thieves that need no Python. Run guards_in_yaml.py, and edit this file while it plays.

archetypes:
  guard:
    stats: {health: 100, speed: 3, sight: 7, nerve: 0.3}
    components:
      Faction: guards
      Health: $health
      Steering: {radius: 0.4, max_speed: $speed}
      Sight: {range: $sight, angle: 140}
      Weapon: {damage: 12}
      Hearing:
      Think: {interval: 0.1}
      Sprite: {image: circle, tint: 0x5B9BFFFF}
    brain: guard
  recruit:
    extends: guard
    stats: {health: 60, nerve: 0.9} # he runs at the first scratch
    components:
      Sprite: {tint: 0xA8CCFFFF}
  thief:
    components:
      Faction: thieves
      Health: 50
      Steering: {radius: 0.35, max_speed: 2.5}
      Sight: {range: 4}
      Weapon: {damage: 8}
      Sprite: {image: circle, tint: 0xFF7468FF}
    brain: thief

blackboard:
  alarms: 0

trees:
  guard:
    reactive: true
    selector:
      - [health_below: $nerve, flee: 12] # this has a bug: docs/finding-a-bug.md tracks it down
      - subtree: fight
        with: {shout: 10}
      - search
      - [alarms >= 3, patrol: {points: [[0, 0], [8, 0], [8, 8], [0, 8]], from_home: true}]
      - patrol: [[0, 0], [8, 0]]
        from_home: true
        pause: 1
        pace: 0.5

  fight:
    parameters: {shout: 6}
    root:
      sequence:
        - can_see
        - add: {alarms: 1}
        - alert: $shout
        - attack

  thief:
    reactive: true
    selector:
      - [was_hit: 2, attack]
      - wander: {radius: 14, pace: 1}
