"""Turns a brain's outline into the shapes of its graph."""

from rabble.systems.explain import Arrow, Outline
from rabble.systems.inspector.readings.columns import brain_title
from rabble.systems.inspector.readings.graph_layout import Shape

_FOLDING = ("state", "subtree", "runmachine")
_LONGEST = 44  # characters; a tooltip has the rest


def shapes_of(outline: Outline) -> Shape:
    """The `source` of a state or a node is its `Part`, and that of an exit its `Arrow`."""
    machine = Shape(("machine", outline.key), "machine", _short(brain_title(outline.name)), source=outline)
    shapes: dict[str | None, Shape] = {None: machine}
    for part in outline.parts:
        label = f"{part.branch}: {part.label}" if part.branch else part.label
        shapes[part.key] = Shape(
            part.key, "state" if part.kind == "state" else "node", _short(label), source=part
        )
    for arrow in outline.arrows:
        shapes[arrow.start].children.append(
            Shape(arrow.key, "exit", _short(exit_label(arrow)), [], arrow.end, arrow)
        )
    for part in outline.parts:
        if part.inner:
            shapes[part.key].children.append(shapes_of(part.inner))
        shapes[part.parent].children.append(shapes[part.key])
    for part in outline.parts:
        shape = shapes[part.key]
        shape.folds = part.kind in _FOLDING and any(child.role != "state" for child in shape.children)
    return machine if outline.kind == "machine" else machine.children[0]


def exit_label(arrow: Arrow) -> str:
    move = arrow.source
    if move and move.to:
        return f"{'push' if move.push else 'to'} {move.to}: {arrow.label}"
    return f"{'go back' if move and move.pop else 'stay'}: {arrow.label}"


def _short(label: str) -> str:
    label = " ".join(label.split())
    return label if len(label) <= _LONGEST else label[: _LONGEST - 3] + "..."
