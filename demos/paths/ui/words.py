"""What the panels say."""

from rabble.demos.paths.state import Method, Value

# Each method's name, what it explores, and what it does.
METHODS = {
    Method.ASTAR: (
        "A*",
        "cells",
        "Tries first what looks nearest the goal. A weight above 1 trades cost for speed.",
    ),
    Method.DIJKSTRA: (
        "Dijkstra",
        "cells",
        "Tries every cell that is cheaper to reach than the goal. Always the cheapest.",
    ),
    Method.BREADTH_FIRST: (
        "Breadth-first",
        "cells",
        "A wavefront that finds the fewest steps, and wades through any swamp.",
    ),
    Method.DEPTH_FIRST: (
        "Depth-first",
        "cells",
        "Goes on until it must turn back, and takes the first way that it finds.",
    ),
    Method.JPS: (
        "JPS+",
        "jump points",
        "Leaps along open ground, and stops only where a path could turn. The cheapest.",
    ),
    Method.HIERARCHICAL: (
        "Hierarchical",
        "cells",
        "Plans over blocks of 16 x 16 cells, then runs A* in those along the way.",
    ),
    Method.FLOW: (
        "Flow field",
        "cells",
        "Spreads from the goal, and gives every cell its way: one field leads an army.",
    ),
    Method.POTENTIAL: (
        "Potential field",
        "cells",
        "Climbs toward the goal. At each cross it was stuck, and searched for higher ground.",
    ),
    Method.WAYPOINTS: (
        "Waypoint graph",
        "nodes",
        "A* over the corners of walls that see each other. It is blind to swamp.",
    ),
    Method.FUNNEL: (
        "Navmesh, funnel",
        "polygons",
        "A* picks a corridor of convex polygons, and a funnel pulls the path taut.",
    ),
    Method.ANY_ANGLE: (
        "Navmesh, any-angle",
        "polygons",
        "Polyanya's method: the shortest path at any angle that the body can take.",
    ),
}

SETTINGS = {
    "heuristic": "Heuristic",
    "weight": "Weight",
    "directions": "Directions",
    "smooth": "Smoothing",
    "radius": "Body",
    "turn_cost": "Turn price",
}

# What the two ends of the colours stand for, where that is not the order of the search.
SHADES = {Method.POTENTIAL: ("low", "high")}

MOUSE_HELP = (
    ("Drag", "paint, or move S and G"),
    ("Right drag", "erase"),
    ("Wheel, arrows", "zoom, pan (or middle drag)"),
    ("Tab, Space", "next method, search again"),
    ("F, F5, F9, F10", "fit the map, save, load, quit"),
)
WATCHING_HELP = (("Wheel", "zoom"), ("Arrows", "pan (or middle drag)"), ("F, F10", "fit the map, quit"))


def choice(setting: str, value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{2 * value:g} wide" if setting == "radius" else f"{value:g}"


def duration(seconds: float) -> str:
    milliseconds = seconds * 1000
    return f"{milliseconds:,.{3 if milliseconds < 1 else 1 if milliseconds < 100 else 0}f}"
