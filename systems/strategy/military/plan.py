"""What the army's managers remember, and tell the others."""

from dataclasses import dataclass, field

from rabble.engine import Vec2


@dataclass
class ArmyPlan:
    drafted: list[int] = field(default_factory=list)  # workers that are scouts or militia for now
    boats_wanted: int = 0
    harbour: Vec2 | None = None
    rally: Vec2 | None = None
    danger: float = 0.0  # the enemy's strength at our bases, over that of their defenders
    enemy_strength: float = 0.0
    own_strength: float = 0.0
    enemy_home: Vec2 | None = None
    alarms: list[Vec2] = field(default_factory=list)
