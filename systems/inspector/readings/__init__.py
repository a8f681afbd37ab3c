"""What the inspector's views show, as plain data. Nothing here draws, and nothing changes the game."""
