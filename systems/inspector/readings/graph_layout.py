"""Places a brain's parts for a tall panel. No two boxes overlap, and no line runs through any text.

A node's children stand to its right, or where that would be too wide, below it. A machine's states are
stacked, each inside its parent, and its transitions run in lanes beside them, one for each state led to.
"""

import functools
import math
from collections.abc import Callable, Container, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Point = tuple[float, float]
Role = Literal["machine", "state", "node", "exit"]

HEADER, ROW, NODE, INSET = 22.0, 17.0, 20.0, 7.0  # heights, and the margin of text, at a zoom of 1
_PAD, _GAP, _BRANCH, _LANE, _MARKS = 6.0, 4.0, 16.0, 8.0, 50.0
_BESIDE = 5 * _LANE + 3 * _PAD  # what a machine usually takes to the right of its trees


@dataclass(eq=False)
class Shape:
    """A state holds its exits, its tree's root and its states. A node holds nodes, or a machine."""

    key: Hashable
    role: Role
    label: str
    children: list["Shape"] = field(default_factory=list)
    target: Hashable = None  # of an exit
    source: Any = None  # what it was made from
    folds: bool = False

    def walk(self) -> Iterator["Shape"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(eq=False)
class Box:
    shape: Shape
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


@dataclass(eq=False)
class Line:
    """A branch from a node to its child, or an arrow from a state to another for one or more `exits`."""

    start: Shape
    end: Shape
    points: list[Point]
    exits: list[Shape] = field(default_factory=list)


@dataclass
class Graph:
    boxes: list[Box] = field(default_factory=list)  # each before those inside it
    lines: list[Line] = field(default_factory=list)
    width: float = 0.0
    height: float = 0.0

    def at(self, x: float, y: float) -> Box | None:
        return next((box for box in reversed(self.boxes) if box.holds(x, y)), None)


def lay_out(
    roots: list[Shape], measure: Callable[[str], float], unfolded: Container[Hashable], width: float
) -> Graph:
    """A shape that folds shows only its states, unless it is `unfolded`. Trees try to keep to `width`."""
    layout = _Layout(measure, unfolded, width)
    graph = layout.graph
    for root in roots:
        right, graph.height, _ = layout.place(root, 0, graph.height + 2 * _PAD * bool(graph.boxes))
        graph.width = max(graph.width, right)
    return graph


class _Layout:
    def __init__(self, measure: Callable[[str], float], unfolded: Container[Hashable], width: float) -> None:
        self.graph, self._measure, self._unfolded, self._limit = (
            Graph(),
            functools.cache(measure),
            unfolded,
            width,
        )

    def place(self, shape: Shape, x: float, y: float) -> tuple[float, float, float]:
        """Returns the right and bottom edges, and the height at which a branch should meet it."""
        return self._machine(shape, x, y) if shape.role == "machine" else self._node(shape, x, y)

    def _box(self, shape: Shape, x: float, y: float, height: float) -> Box:
        self.graph.boxes.append(box := Box(shape, x, y, self._measure(shape.label) + 2 * INSET, height))
        return box

    def _node(self, node: Shape, x: float, y: float) -> tuple[float, float, float]:
        box, children = self._box(node, x, y, NODE), self._shown(node)
        box.width = self._width(node)
        if x + self._spread(node) > self._limit:
            return self._stacked(box)
        right, bottom, joints, edge = x + box.width, y - _GAP, [], x + box.width
        for child in children:
            reach, bottom, joint = self.place(child, edge + _BRANCH, bottom + _GAP)
            right = max(right, reach)
            joints.append(joint)
        middle = (joints[0] + joints[-1]) / 2 if joints else y + NODE / 2
        box.y, fork = middle - NODE / 2, edge + _BRANCH / 2
        for child, joint in zip(children, joints, strict=True):
            points = [(edge, middle), (fork, middle), (fork, joint), (edge + _BRANCH, joint)]
            self.graph.lines.append(Line(node, child, points))
        return right, max(bottom, y + NODE), middle

    def _shown(self, shape: Shape) -> list[Shape]:
        if shape.folds and shape.key not in self._unfolded:
            return [child for child in shape.children if child.role == "state"]
        return shape.children

    def _width(self, node: Shape) -> float:
        return self._measure(node.label) + 2 * INSET + (_BRANCH if node.folds else 0)

    def _spread(self, shape: Shape) -> float:
        """Its width if all its children stood to the right."""
        if shape.role == "machine":
            return math.inf
        widest = max((_BRANCH + self._spread(child) for child in self._shown(shape)), default=0)
        return self._width(shape) + widest

    def _stacked(self, box: Box) -> tuple[float, float, float]:
        right, bottom, stem = box.x + box.width, box.y + NODE, box.x + INSET
        for child in self._shown(box.shape):
            reach, bottom, joint = self.place(child, box.x + _BRANCH, bottom + _GAP)
            right, points = max(right, reach), [(stem, box.y + NODE), (stem, joint), (box.x + _BRANCH, joint)]
            self.graph.lines.append(Line(box.shape, child, points))
        return right, bottom, box.y + NODE / 2

    def _machine(self, machine: Shape, x: float, y: float) -> tuple[float, float, float]:
        own: dict[Shape, tuple[Box, int]] = {}  # with how deep each lies
        limit, self._limit = self._limit, self._limit - _BESIDE
        right, self._limit = self._state(machine, x, y, 0, own), limit
        for box, depth in own.values():
            box.width = right - depth * _PAD - box.x
        frame = own[machine][0]
        if lanes := self._arrows({shape: box for shape, (box, _) in own.items()}, right):
            frame.width += lanes * _LANE + _PAD
        return x + frame.width, y + frame.height, y + HEADER / 2

    def _state(
        self, state: Shape, x: float, y: float, depth: int, own: dict[Shape, tuple[Box, int]]
    ) -> float:
        """Returns the right edge that the machine needs for this."""
        box = self._box(state, x, y, HEADER)
        own[state] = box, depth
        right, bottom, margin = x + box.width + _MARKS + depth * _PAD, y + HEADER, (depth + 1) * _PAD
        for child in self._shown(state):
            if child.role == "state":
                right = max(right, self._state(child, x + _PAD, bottom + _GAP / 2, depth + 1, own))
                bottom += own[child][0].height + _GAP
            elif child.role == "exit":
                own[child] = (row := self._box(child, x + _PAD, bottom, ROW)), depth + 1
                right, bottom = max(right, row.x + row.width + margin), bottom + ROW
            else:
                reach, bottom, _ = self.place(child, x + _PAD, bottom + _GAP)
                right, bottom = max(right, reach + margin), bottom + _GAP / 2
        box.height = bottom - y + (_GAP if bottom > y + HEADER else 0)
        return right

    def _arrows(self, boxes: dict[Shape, Box], right: float) -> int:
        """Returns how many lanes they take."""
        states = {shape.key: box for shape, box in boxes.items() if shape.role == "state"}
        bound_for: dict[Box, dict[Point, Line]] = {}
        for owner, home in boxes.items():
            for exit_ in owner.children:
                if exit_.role == "exit" and (target := states.get(exit_.target)):
                    box = boxes.get(exit_, home)
                    start = box.x + box.width, box.y + (ROW / 2 if exit_ in boxes else 0.72 * HEADER)
                    lines = bound_for.setdefault(target, {})
                    lines.setdefault(start, Line(owner, target.shape, [start])).exits.append(exit_)
        spans = {}
        for target, lines in bound_for.items():
            heights = [target.y + 0.32 * HEADER, *(y for _, y in lines)]
            spans[target] = min(heights), max(heights)
        lanes: list[list[Point]] = []
        for target, (top, bottom) in sorted(spans.items(), key=lambda item: item[1][1] - item[1][0]):
            free = (all(end < top - _GAP or bottom + _GAP < begin for begin, end in each) for each in lanes)
            if (lane := next((number for number, is_free in enumerate(free) if is_free), None)) is None:
                lane = len(lanes)
                lanes.append([])
            lanes[lane].append((top, bottom))
            x, end = right + (lane + 1) * _LANE, target.y + 0.32 * HEADER
            for (_, y), line in bound_for[target].items():
                line.points += [(x, y), (x, end), (target.x + target.width, end)]
                self.graph.lines.append(line)
        return len(lanes)
