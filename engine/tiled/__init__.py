"""Reads and draws the maps of the Tiled editor. `load_map` imports it when it meets one."""
