"""The pictures of the top-down games, all painted by code. Nothing is painted until a frame is drawn."""
