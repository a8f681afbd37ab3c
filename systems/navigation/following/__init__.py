"""Leads units along navmeshes and waypoint graphs. Only `plugin` and `state` load until a game has one."""
