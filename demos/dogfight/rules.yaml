# The dogfight's ships and pilots. Distances are in cells, times in seconds and angles in degrees.
# A pace is a multiple of the ship's cruise_speed. Save this file, and a running game follows.
# To play with your own:  rabble demo dogfight --print-rules > mine.yaml  and then  --rules mine.yaml

archetypes:
  blue_fleet:
    components:
      Faction: blue
      Fleet: {freighters: 3, fighters: 4, bombers: 0, relaunch: 9} # one new fighter in each `relaunch`
  red_fleet:
    components:
      Faction: red
      Fleet: {freighters: 3, fighters: 4, bombers: 3, relaunch: 8}

  blue_freighter:
    components:
      Faction: blue
      Sprite: {image: dogfight/freighter}
      Health: 600
      Hull: {radius: 2.8}
      Flight: {cruise_speed: 1.2, turn_rate: 45, acceleration: 2.4}
      Freighter: {turn_every: 5, bolt_pace: 2, bolt_for: 15}
      Targetable: {kind: freighter}
    brain: freighter
  red_freighter:
    extends: blue_freighter
    components:
      Faction: red
      Sprite: {image: dogfight/hauler}

  fighter:
    abstract: true
    components:
      Faction: blue
      Sprite: {layer: 1}
      Health: 90
      Hull: {radius: 1.1}
      Flight: {cruise_speed: 8, min_speed: 2, max_speed: 15, turn_rate: 95, acceleration: 9}
      Fighter: {boost: 1.55, brake: 0.55}
      Gun: {damage: 8, range: 36, shot_speed: 36, cooldown: 0.45}
      Targetable: {kind: fighter}

  pilot:
    abstract: true
    extends: fighter
    components:
      Think: {interval: 0.1}
      # It would fly this many cells further for a target that one pilot fewer has claimed.
      Targeting: {range: .inf, crowding: 1000, loyalty: 25}
      Goal: {orders: dogfight, grudge: 4} # a bomber that is hit dogfights for `grudge` seconds
      Pilot:
        cone: 5 # it fires when it points this near to its aim
        aim_error: 6 # in a dogfight: the standard deviation, drawn anew in each `aim_every`
        aim_every: 0.6
        run_pace: 0.45 # on a bombing run
        break_at: 5 # seconds before impact
        engage_within: 18
        tail_angle: 70 # how far off a target's tail still counts as behind it
        tail_range: 9
        patience: 2.5 # for about this long it turns slowly, and then it dashes off for `extend_for`
        extend_for: 3
    brain: fighter

  wingman:
    extends: pilot
    components:
      Sprite: {image: dogfight/wingman}
  blue_bomber:
    extends: wingman
    components:
      Goal: {orders: bomb}

  # The difficulty is the raiders' aim error, and nothing else.
  normal_raider:
    extends: pilot
    components:
      Faction: red
      Sprite: {image: dogfight/raider}
      Pilot: {aim_error: 7}
  easy_raider:
    extends: normal_raider
    components:
      Pilot: {aim_error: 16}
  hard_raider:
    extends: normal_raider
    components:
      Pilot: {aim_error: 3.5}
  bomber:
    abstract: true
    components:
      Sprite: {image: dogfight/bomber}
      Health: 130
      Gun: {damage: 20, cooldown: 0.6}
      Goal: {orders: bomb}
  easy_bomber: {extends: [easy_raider, bomber]}
  normal_bomber: {extends: [normal_raider, bomber]}
  hard_bomber: {extends: [hard_raider, bomber]}

  player:
    extends: fighter
    components:
      Sprite: {image: dogfight/player, layer: 2}
      Health: 160
      Flight: {cruise_speed: 9, turn_rate: 140, acceleration: 14}
      Gun: {cooldown: 0.2, shot_speed: 44}
      Player: {spares: 2, relaunch: 3, repair: 10, repair_after: 4} # it mends when left in peace
      Stick:
  bot: # flies the player's ship in a headless run
    extends: [pilot, player]
    without: Stick
    components:
      Pilot: {aim_error: 3}
      Goal: {orders: bomb}
