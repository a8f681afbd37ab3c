"""The fields of the built-in components that an edit may write. Their systems keep all the others."""

from collections.abc import Mapping
from typing import Any

from rabble.engine.edits import allow_edits

_EDITABLE = {
    "Agility": "acceleration turn_rate turn_radius",
    "Ammunition": "current maximum",
    "AnimationState": "rate",
    "Arm": "upper lower shoulder rest left speed target point reaching width tint always_shown auto_flip",
    "Arrive": "point within",
    "Attached": "offset angle turns outlives shields auto_flip",
    "AvoidObstacles": "foresight",
    "Awareness": "memory",
    "BTree": "tree",
    "Behaviour": "weight priority",
    "Blend": "journey_weight journey_priority",
    "BrainFSM": "state",
    "Bullet": "velocity damage owner radius lifetime",
    "Carver": "size cost",
    "Collectible": "health ammunition item radius returns_after",
    "Collider": "radius size trigger angle turns",
    "CoverPoint": "bonus",
    "Crossing": "speed held",
    "Destination": "within",
    "Doorway": "open locked needs sensor closes_after",
    "Emitter": "particles rate offset auto_flip",
    "Errand": "patience",
    "Evade": "threat range foresight",
    "FacePoint": "point",
    "FaceTarget": "shot_speed error",  # its target and tolerance end it, which only its brain may do
    "Facing": "angle",
    "Faction": "name",
    "Firearm": "damage cooldown spread pellets range bullet_speed bullet_radius loudness image",
    "Flee": "point range",
    "Flight": "cruise_speed turn_rate acceleration min_speed max_speed speed",
    "Flock": "leader gap range separation alignment cohesion",
    "FollowTrack": "lookahead",
    "GoalZone": "size needs checkpoint",
    "Health": "current maximum",
    "HealthBar": "width height above color when_full",
    "Hearing": "acuity muffling",
    "Helm": "turn_rate",
    "HitReactions": "light_twitch heavy_twitch falter pushback knockdown stagger stagger_below window grace "
    "twitch_seconds falter_seconds pushback_seconds knockdown_seconds stagger_seconds push hit_tint "
    "stagger_tint sways",
    "HoldRange": "target range pace",
    "Home": "point",
    "InSquad": "name",
    "LeavesBody": "seconds slide slide_seconds fade tint tilt sink",
    "Lifetime": "seconds",
    "MeleeBlow": "damage cooldown reach arc finishing_reach loudness",
    "Mover": "velocity turns",
    "Noisy": "footsteps attacks stride",
    "PlayerBot": "skill",
    "Position": "x y",
    "Projectile": "target damage speed",
    "Pursue": "quarry within foresight",
    "Seek": "point",
    "Sight": "range angle memory",
    "Sprite": "image scale tint layer angle turns min_zoom flip auto_flip",
    "Squad": "keep",
    "Steering": "radius mass max_speed velocity target mode turn_rate pace movement",
    "Surrounding": "gap",
    "Targetable": "kind worth",
    "Targeting": "range crowding loyalty kind through_walls target",
    "Think": "interval",
    "Throttle": "pace seconds",
    "Timer": "seconds name repeat paused elapsed",
    "TokenHolder": "lease steals uses",
    "TokenPool": "size scale",
    "TopDownPlayer": "speed lives grace in_place reach items respawn",
    "Turn": "angle",
    "Unguided": "spread range radius",
    "View": "size target lag dead_zone look_ahead within_map margin shown tied",
    "ViewCone": "calm searching seeing",
    "Wander": "home range slowest fastest interval pauses",
    "Weapon": "damage reach cooldown windup projectile_speed projectile_image target",
}


def allow_built_in_edits(components: Mapping[str, Any]) -> None:
    for name, fields in _EDITABLE.items():
        allow_edits(components[name], fields)
