# The race's cars and drivers. Distances are in cells and times in seconds. Save this file, and a running game follows.
# To play with your own:  rabble demo race --print-rules > mine.yaml  and then  --rules mine.yaml

tuning:
  Entries: # read when a race starts
    rivals: [comet, synapse, viper, tempo, axon, blaze, mako] # in the order of the grid; up to 11
    player_starts: 7
    paces: {easy: 0.78, normal: 0.88, hard: 0.98} # each multiplies the rivals' speed, on straights and in bends
    barrels: 4

archetypes:
  car:
    abstract: true
    components:
      Car: {top_speed: 26, acceleration: 11, braking: 18, grip: 20}
  barrel:
    components:
      RoadObstacle: {radius: 0.6}

  player:
    extends: car
    components:
      Livery: 0
      # A key turns the wheel fully in swing_time. At speed it stops at `lock`: 0.74 asks all the tyres' grip.
      Player: {swing_time: 0.2, lock: 0.8}
  bot: # plays the player's part when there is no window
    extends: player
    components:
      Driver: {skill: 0.5}

  # Drivers by rules.
  viper:
    extends: car
    components:
      Livery: 1
      Driver: {skill: 0.95}
  mako: # quick on the straights, and poor in the bends
    extends: car
    components:
      Livery: 2
      Car: {top_speed: 29, acceleration: 12, grip: 18}
      Driver: {skill: 0.8, shortcuts: never}

  # Neural drivers. --weights gives them a network of your own.
  synapse:
    extends: car
    components:
      Livery: 6
      NeuralDriver:
  axon:
    extends: synapse
    components:
      Livery: 7

  # Drivers who act out a plan.
  comet:
    extends: car
    components:
      Livery: 3
      PlannedOutcome: {mistake_lap: 2} # in a race of one lap, on that one
  blaze:
    extends: car
    components:
      Livery: 5
      PlannedOutcome: {false_start: true}
  tempo:
    extends: car
    components:
      Livery: 4
      PlannedPace: {slowness: 1.12} # it finishes in so many times the least that it could
