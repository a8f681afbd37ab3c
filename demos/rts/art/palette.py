"""The colours that the art shares with the rest of the game."""

TEAM_COLORS = {"blue": 0x2C70F0FF, "red": 0xE22C28FF}
"""As 0xRRGGBBAA, for a canvas."""
