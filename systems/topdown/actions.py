"""What a person or a bot can ask of the player."""

from rabble.engine.input import ButtonAction, PointerAction, StickAction

MOVE = StickAction("move")
AIM = PointerAction("aim")
AIM_STICK = StickAction("aim_stick", "right_stick")
FIRE = ButtonAction("fire", "mouse_left", "right_trigger")
MELEE = ButtonAction("melee", "mouse_right", "space", "right_shoulder")
USE = ButtonAction("use", "e", "pad_a")

ACTIONS = (MOVE, AIM, AIM_STICK, FIRE, MELEE, USE)
