"""What the painters and each frame's drawing must agree on. Places are in cells from a thing's middle."""

SIDES = {"hall": 4, "farm": 2, "barracks": 3, "forge": 3, "tower": 2, "dock": 3}
SITE_STAGES = 3
RUBBLE_SIDE = 3
TREES = 10
CHIMNEY = 0.84 - 1.45j
TOWER_TOP = -0.72j

# Of a peasant's clips: how many frames each has. Work lands on the frame `BLOW`.
PEASANT_CLIPS = {"idle": 1, "walk": 4, "gold": 2, "wood": 2, "chop": 6, "dig": 6, "hammer": 6}
BLOW = 3
FLAMES = 6
