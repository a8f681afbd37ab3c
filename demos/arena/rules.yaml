# The Crucible. Save this file while the game runs, and it changes.

archetypes:
  player:
    components:
      TopDownPlayer: {speed: 5, lives: 3}
      Collider: {radius: 0.35}
      Faction: people
      Health: 100
      Firearm: {damage: 20, cooldown: 0.15, bullet_image: tracer}
      Ammunition: {current: 120, maximum: 180}
      MeleeBlow: {damage: 35}
      TokenPool:
      View: {size: [26, 14.6]}
      Animator: player
      LeavesBody: {seconds: .inf}

  enemy:
    abstract: true
    stats: {engage: 9, disengage: 14}
    components:
      Health: $health
      Steering: {radius: $radius, max_speed: $speed}
      Collider:
      Think: 0.15
      Sight: {range: 16}
      HealthBar:
      LeavesBody: {seconds: 6}

  # Surrounds the player. Those with no token keep a step away.
  swarmer:
    extends: enemy
    stats: {health: 60, radius: 0.28, speed: 6.2, engage: 5, disengage: 7}
    components:
      Faction: beasts
      Animator: swarmer
      Weapon: {damage: 7, reach: 0.7, cooldown: 0.8, windup: 0.25}
      TokenHolder: {kind: melee, uses: 2, lease: 2.5}
      HitReactions: {heavy_twitch: 15, pushback: 35, window: 0.4, pushback_seconds: 0.25}
    brain: swarmer

  # Punishes standing still: it takes a swarmer's token, roars, and charges.
  charger:
    extends: enemy
    stats: {health: 240, radius: 0.55, speed: 3.8, engage: 7, disengage: 11}
    components:
      Faction: beasts
      Animator: charger
      Weapon: {damage: 25, reach: 0.6, cooldown: 2.5, windup: 0.25}
      TokenHolder: {kind: melee, uses: 1, lease: 2.2, steals: true}
      HitReactions: {heavy_twitch: 30, falter: 140, window: 0.5, stagger_below: 0.25}
    brain: charger

  # Fills the air with slow fire, and does not care who is in the way.
  thrower:
    extends: enemy
    stats: {health: 110, radius: 0.38, speed: 3.2}
    components:
      Faction: beasts
      Animator: thrower
      Weapon: {damage: 14, reach: 9, cooldown: 1.4, windup: 0.45, projectile_speed: 10, projectile_image: fireball}
      Unguided: {spread: 14, radius: 0.25}
      TokenHolder: {kind: ranged, uses: 1}
      HitReactions: {heavy_twitch: 15, falter: 40, window: 0.5, stagger_below: 0.4}
    brain: thrower

  # Fires bursts from an exposed post, and ducks out of sight when hurt.
  rifleman:
    extends: enemy
    stats: {health: 130, radius: 0.38, speed: 3.6, engage: 9, tether: 1.5, keep_away: 4}
    components:
      Faction: cult
      Animator: rifleman
      Weapon: {damage: 6, reach: 10, cooldown: 0.3, windup: 0.2, projectile_speed: 18, projectile_image: plasma}
      Unguided: {spread: 12, radius: 0.12}
      TokenHolder: {kind: ranged, uses: 4}
      HitReactions: {knockdown: 60, window: 0.4, knockdown_seconds: 0.9, stagger_below: 0.3}
    brain: rifleman

  # Stays tethered to a far post, takes a long aim, and runs from anyone who comes near.
  sniper:
    extends: enemy
    stats: {health: 80, radius: 0.35, speed: 3.6, engage: 12, disengage: 17, tether: 0.8, keep_away: 6}
    components:
      Faction: cult
      Animator: sniper
      Weapon: {damage: 24, reach: 13, cooldown: 2.8, windup: 1, projectile_speed: 30, projectile_image: beam}
      Unguided: {radius: 0.12}
      TokenHolder: {kind: ranged, uses: 1, steals: true}
      HitReactions: {falter: 20, stagger_below: 0.5}
    brain: sniper

  # The Warden. It walks the player down, and has tokens of its own.
  heavy:
    extends: enemy
    stats: {health: 1300, radius: 0.8, speed: 2.4, engage: 10}
    components:
      Faction: beasts
      Animator: heavy
      Weapon: {damage: 22, reach: 10, cooldown: 0.6, windup: 0.4, projectile_speed: 12, projectile_image: rocket}
      Unguided: {spread: 16, radius: 0.3}
      TokenHolder: {kind: heavy, uses: 3, lease: 3}
      HitReactions: {heavy_twitch: 30, falter: 400, window: 0.5, stagger_below: 0.12, stagger_seconds: 5}
    without: [HealthBar]
    brain: heavy

  yard door: {components: {Doorway: {name: yard, open: true}}}
  crucible door: {components: {Doorway: {name: crucible, open: true}}}
  checkpoint: {components: {GoalZone: {size: [3, 11], checkpoint: true}}}
  medkit: {components: {Collectible: {health: 30, returns_after: 40}, Sprite: medkit}}
  ammo: {components: {Collectible: {ammunition: 50, returns_after: 15}, Sprite: ammo}}
  spare medkit: {components: {Collectible: {health: 50}, Sprite: medkit}}
  spare ammo: {components: {Collectible: {ammunition: 60}, Sprite: ammo}}

machines:
  # What every enemy shares. A role says only what it does in `fight`, and in `wait` and `strike` within that.
  enemy:
    transitions:
      - {to: dead, when: is_dead}
    states:
      alive:
        transitions:
          - {to: reel, when: is_stunned}
          - {to: feud, when: is_feuding}
        states:
          hunt:
            tree: chase
            transitions: {to: fight, when: [can_see, threat_within: $engage]}
          fight:
            update: request_token
            exit: release_token
            transitions: {to: hunt, when: {not: {threat_within: $disengage}}}
            states:
              wait:
                transitions: {to: strike, when: has_token}
              strike:
                transitions: {to: wait, when: not has_token}
          feud:
            tree: attack
            transitions: {to: hunt, when: not is_feuding}
          reel:
            transitions: {to: hunt, when: not is_stunned}
      dead:

  swarmer:
    extends: enemy
    states:
      wait:
        tree: {run_controller: {HoldRange: {range: 2.6}}}
        transitions: &out_of_sight {to: hunt, when: not can_see}
      strike:
        tree: attack

  charger:
    extends: enemy
    states:
      wait:
        tree: {chase: {within: 1.5}}
      strike:
        states:
          roar:
            enter: {play_sound: roar}
            tree: face
            transitions: {to: charge, after: 0.5}
          charge:
            enter: {set_speed: 8.5}
            tree: attack
            exit: {set_speed: $speed}

  thrower:
    extends: enemy
    states:
      wait:
        tree: {run_controller: {HoldRange: {range: 7}}}
        transitions: *out_of_sight
      strike:
        tree: attack

  # Those that keep to an exposed post. With none to be had, they fight where they stand.
  marksman:
    extends: enemy
    states:
      fight:
        tree:
          hold_firing_position: {radius: 7, tether: $tether, keep_away: $keep_away}
        transitions: {to: hunt, on: failure, when: not in_range}

  rifleman:
    extends: marksman
    states:
      alive:
        states:
          duck:
            tree: {take_cover: {radius: 7, seconds: 1.5}}
            transitions:
              - {to: hunt, on: success}
              - {to: hunt, on: failure}
      fight:
        transitions: {to: duck, when: {was_hit: 0.3}}

  sniper:
    extends: marksman
    states:
      alive:
        states:
          withdraw:
            tree: {flee: 9}
            transitions: {to: hunt, after: 2}
      fight:
        transitions: {to: withdraw, after: 1.2, when: {threat_within: $keep_away}}

  heavy:
    extends: enemy
    states:
      wait:
        tree: {chase: {within: 2}}
      strike:
        tree: attack

tuning:
  DifficultyLevels: {easy: 0.5, normal: 1, hard: 1.5}
  FinishingPay: {health: 15, rounds: 20}

  AttackTokens:
    kinds:
      melee: {size: 2, cooldown: 0.4}
      ranged: {size: 2, cooldown: 0.5}
      heavy: {size: 1, growth: 0, cooldown: 1.2}

  Infighting:
    pairs:
      - {victim: beasts, attacker: cult, hits: 2, window: 5, response: kin, radius: 4, seconds: 6}
      - {victim: cult, attacker: beasts, hits: 1, response: kin, radius: 8, seconds: 6}
      - {victim: beasts, attacker: beasts, hits: 2, window: 8, response: victim, seconds: 6}
      - {victim: cult, attacker: cult, response: ignore}

  Encounters:
    plans:
      yard:
        area: yard
        doors: [yard]
        at: [shaft]
        group: 5
        waves:
          - title: the swarm
            units: {swarmer: 9, thrower: 2}
            delay: 1
            leftover: 2
          - title: crossfire
            units: {rifleman: 3, swarmer: 6, thrower: 2}
            leftover: 3
          - title: the stampede
            units: {charger: 2, sniper: 2, swarmer: 6, thrower: 2}
      crucible:
        after: yard
        area: crucible
        doors: [crucible]
        at: [vent]
        group: 5
        waves:
          - title: the guard
            units: {rifleman: 2, sniper: 2, charger: 2, swarmer: 6}
            delay: 1
            leftover: 4
          - title: the Warden
            heavies: {heavy: 1}
            units: {thrower: 2, swarmer: 4}
            reinforcements:
              units: {swarmer: 4, thrower: 2, rifleman: 1, sniper: 1, charger: 1}
              every: 2.5
