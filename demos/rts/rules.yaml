# The battle's units and tactics. Distances are in cells, times in seconds and angles in degrees.
# To play with your own:  rabble demo rts --print-rules > mine.yaml  and  rabble demo rts --rules mine.yaml

archetypes:
  unit:
    abstract: true
    stats:
      radius: 0.45
      scale: 0.82 # of the art, so that ground shows between the units of a tight crowd
    components:
      Health: $health
      Steering: {radius: $radius, max_speed: $speed}
      Sight: {range: $sight, memory: 1}
      Think: {interval: 0.2, group_size: 32}
      TokenPool: {size: 3} # how many soldiers may strike at it at once
      OrderQueue:
      Shadow: {scale: $scale}
      Legs: {scale: $scale}
      Torso: {scale: $scale}

  soldier:
    extends: unit
    stats: {health: 100, speed: 2.8, sight: 9}
    components:
      Weapon: {damage: 22, reach: 0.45, cooldown: 0.9, windup: 0.3}
      TokenHolder: {lease: 1}
    brain: soldier

  archer:
    extends: unit
    stats: {health: 55, speed: 2.4, sight: 12}
    components:
      Weapon: {damage: 12, reach: 10, cooldown: 1.6, windup: 0.4, projectile_speed: 16, projectile_image: arrow}
    brain: archer

  elephant:
    extends: unit
    stats: {health: 1800, speed: 2.4, sight: 11, radius: 2, scale: 1}
    components:
      Steering: {turn_rate: 143.23945}
      Weapon: {damage: 60, reach: 0.9, cooldown: 1.5, windup: 0.5}
      Tusks: {damage: 24, sweep: 63.025357}
      TokenPool: {size: 12}
      # It is drawn over those who crowd round it.
      Shadow: {scale: 3.6, layer: -1}
      Legs: {layer: 3}
      Torso: {layer: 4}
    brain: elephant

tuning:
  Armies:
    soldier_share: 0.65 # of those on foot; the rest are archers
    units_to_a_pair: 400 # a pair is one elephant on each side
    max_elephants: 12

  Tactics:
    # This near to an enemy without a token, a soldier steps round it to look for another way in.
    crowded_within: 2.2
    sidestep: 51.56620156177409
    # This near to an enemy, an archer falls back so far.
    too_close: 3
    retreat: 3
    # A bot reviews one wing at a time, and sends it on when the enemy has drifted from its goal.
    review_every: 0.4
    drift: 10
    grace: 6 # before the enemy marches on a player
