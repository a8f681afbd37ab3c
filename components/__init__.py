"""The built-in components. They are data only: `rabble.systems` gives them behaviour."""

from rabble.components.agility import Agility
from rabble.components.animation import AnimationLayer, AnimationState, Animator, Arm, FullBody, Legs, Torso
from rabble.components.archetype import Archetype
from rabble.components.behaviours import (
    Arrive,
    AvoidObstacles,
    Behaviour,
    Blend,
    Evade,
    Flee,
    Flock,
    FollowTrack,
    Pursue,
    Seek,
    Wander,
)
from rabble.components.brain import BrainFSM, BTree, Status, Think
from rabble.components.collisions import Attached, Bullet, Collider, Mover, Unguided
from rabble.components.combat import Health, Projectile, TokenHolder, TokenPool, Weapon
from rabble.components.commanding import Engagement
from rabble.components.controllers import (
    Controller,
    FacePoint,
    FaceTarget,
    Flight,
    Helm,
    HoldRange,
    Throttle,
    Turn,
)
from rabble.components.cover import Covering, CoverPoint, CoverStatus, CoverUse, Flanking, FlankSide
from rabble.components.destination import Destination, Travel
from rabble.components.difficulty import Ammunition, Difficulty, Protagonist
from rabble.components.directed import Directed, Directive, Landmark
from rabble.components.economy import Deposit, Depot, Doing, Job, Labourer, ProductionQueue, UnderConstruction
from rabble.components.editable import allow_built_in_edits
from rabble.components.encounters import EncounterMember
from rabble.components.faction import Faction, Relations, Stance
from rabble.components.footprint import Footprint
from rabble.components.formation import Formation, InFormation, LeftFormation
from rabble.components.neural import NeuralPilot, PopulationMember
from rabble.components.neural_driver import NeuralDriver
from rabble.components.orders import OrderKind, OrderQueue, Place, Surrounding
from rabble.components.racing import (
    Car,
    Driver,
    DriverMode,
    DrivingLine,
    Pedals,
    PlannedOutcome,
    PlanStatus,
    Racer,
    RoadObstacle,
    Shortcuts,
)
from rabble.components.reactions import DeadBody, Feuding, HitReactions, LeavesBody, Reaction
from rabble.components.senses import Awareness, Hearing, Noisy, Sense, Targetable, Targeting
from rabble.components.sight import Sight, ViewCone
from rabble.components.space import Facing, Position
from rabble.components.sprite import Emitter, FacedSide, HealthBar, Sprite
from rabble.components.squad import InSquad, Squad
from rabble.components.standard import Errand, Home
from rabble.components.steering import Steering, SteerMode
from rabble.components.strategy import Outlook
from rabble.components.timers import Lifetime, Timer
from rabble.components.topdown import (
    Collectible,
    Doorway,
    Firearm,
    GoalZone,
    MeleeBlow,
    PlayerBot,
    TopDownPlayer,
)
from rabble.components.transport import Boarding, Ferry, Passenger
from rabble.components.view import View
from rabble.components.ways import Carver, Crossing

__all__ = [
    "Agility",
    "Ammunition",
    "AnimationLayer",
    "AnimationState",
    "Animator",
    "Archetype",
    "Arm",
    "Arrive",
    "Attached",
    "AvoidObstacles",
    "Awareness",
    "BTree",
    "Behaviour",
    "Blend",
    "Boarding",
    "BrainFSM",
    "Bullet",
    "Car",
    "Carver",
    "Collectible",
    "Collider",
    "Controller",
    "CoverPoint",
    "CoverStatus",
    "CoverUse",
    "Covering",
    "Crossing",
    "DeadBody",
    "Deposit",
    "Depot",
    "Destination",
    "Difficulty",
    "Directed",
    "Directive",
    "Doing",
    "Doorway",
    "Driver",
    "DriverMode",
    "DrivingLine",
    "Emitter",
    "EncounterMember",
    "Engagement",
    "Errand",
    "Evade",
    "FacePoint",
    "FaceTarget",
    "FacedSide",
    "Facing",
    "Faction",
    "Ferry",
    "Feuding",
    "Firearm",
    "FlankSide",
    "Flanking",
    "Flee",
    "Flight",
    "Flock",
    "FollowTrack",
    "Footprint",
    "Formation",
    "FullBody",
    "GoalZone",
    "Health",
    "HealthBar",
    "Hearing",
    "Helm",
    "HitReactions",
    "HoldRange",
    "Home",
    "InFormation",
    "InSquad",
    "Job",
    "Labourer",
    "Landmark",
    "LeavesBody",
    "LeftFormation",
    "Legs",
    "Lifetime",
    "MeleeBlow",
    "Mover",
    "NeuralDriver",
    "NeuralPilot",
    "Noisy",
    "OrderKind",
    "OrderQueue",
    "Outlook",
    "Passenger",
    "Pedals",
    "Place",
    "PlanStatus",
    "PlannedOutcome",
    "PlayerBot",
    "PopulationMember",
    "Position",
    "ProductionQueue",
    "Projectile",
    "Protagonist",
    "Pursue",
    "Racer",
    "Reaction",
    "Relations",
    "RoadObstacle",
    "Seek",
    "Sense",
    "Shortcuts",
    "Sight",
    "Sprite",
    "Squad",
    "Stance",
    "Status",
    "SteerMode",
    "Steering",
    "Surrounding",
    "Targetable",
    "Targeting",
    "Think",
    "Throttle",
    "Timer",
    "TokenHolder",
    "TokenPool",
    "TopDownPlayer",
    "Torso",
    "Travel",
    "Turn",
    "UnderConstruction",
    "Unguided",
    "View",
    "ViewCone",
    "Wander",
    "Weapon",
]

allow_built_in_edits(globals())
