"""Draws brains, whether they were written in YAML or in Python."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from rabble.engine import Column, InvalidValueError
from rabble.engine.schedule import name_of
from rabble.systems import decision
from rabble.systems.decision import BehaviourTree, Node, State, StateMachine, Status, Transition
from rabble.systems.rules.drawings import Box, Drawing

if TYPE_CHECKING:
    from rabble.systems.choices import Choice

_SETTINGS = ("seconds", "up_to", "times", "attempts", "success", "failure", "window")


def diagram(
    *brains: "StateMachine | BehaviourTree | Choice", format: Literal["mermaid", "dot"] = "mermaid"
) -> str:
    """The text of one diagram of machines, trees, decision trees, utilities or fuzzy rules."""
    if format not in ("mermaid", "dot"):
        raise InvalidValueError(f"diagram: expected 'mermaid' or 'dot' as format, got {format!r:.60}")
    drawing = Drawing()
    for brain in brains:
        title = str(getattr(brain, "name", ""))
        group = drawing.box(drawing.top, "group", title) if len(brains) > 1 else drawing.top
        if isinstance(brain, StateMachine):
            _machine(drawing, group, brain)
        elif isinstance(brain, BehaviourTree):
            _node(drawing, group, brain.root)
        else:
            _choice(drawing, group, brain)
    return drawing.mermaid() if format == "mermaid" else drawing.dot()


def _named(thing: Any) -> str:
    if isinstance(thing, Status):
        return thing.name.lower()
    return str(thing) if isinstance(thing, str | Column) else name_of(thing)


def _machine(drawing: Drawing, group: Box, machine: StateMachine) -> Box:
    boxes: dict[str, Box] = {}

    def place(states: tuple[State, ...], parent: Box) -> Box:
        start = drawing.box(parent, "start")
        for state in states:
            box = boxes[state.name] = drawing.box(
                parent, "group" if state.children else "round", *_about(state)
            )
            if state.children:
                place(state.children, box)
            if (root := _root(state)) and not _is_leaf(root):
                drawing.arrow(box, _node(drawing, parent, root), "tree", dotted=True)
        drawing.arrow(start, boxes[states[0].name])
        return start

    start, back = place(machine.roots, group), None
    sources = [(boxes[name], state.transitions) for name, state in machine.states.items()]
    if machine.transitions:
        sources.append((drawing.box(group, "plain", "any state"), machine.transitions))
    for box, transitions in sources:
        for each in transitions:
            if each.pop:
                back = back or drawing.box(group, "plain", "the pushed state")
            end = boxes[each.to] if each.to else back if back and each.pop else box
            drawing.arrow(box, end, _cause(each), dotted=each.to is None)
    return start


def _root(state: State) -> Node | None:
    return state.tree.root if isinstance(state.tree, BehaviourTree) else state.tree


def _is_leaf(node: Node) -> bool:
    return hasattr(node, "caption") or not (node.children or isinstance(node, decision.RunMachine))


def _about(state: State) -> Iterator[str]:
    yield state.name
    for role in ("enter", "update", "exit", "message", "result"):
        if (given := getattr(state, role)) is not None:
            yield f"{role}: {_named(given)}"
    if (root := _root(state)) and _is_leaf(root):
        yield f"tree: {' '.join(_label(root))}"
    if state.history:
        yield "deep history" if state.history == "deep" else "history"
    if state.think is not None:
        yield f"think: {state.think:g} s"
    if state.view is not None:
        yield f"view: {math.degrees(state.view):g} degrees"


def _cause(transition: Transition) -> str:
    parts = ["push"] * transition.push + ["pop"] * transition.pop
    if transition.on is not None:
        parts.append(f"on {_named(transition.on)}")
    if transition.after is not None:
        parts.append(f"after {transition.after:g} s")
    if transition.when:
        parts.append(_named(transition.when))
    return ", ".join(parts) + (f" / {_named(transition.do)}" if transition.do else "")


def _label(node: Node) -> list[str]:
    if caption := getattr(node, "caption", ""):
        return [caption] if caption.startswith(node.name) else [node.name, caption]
    for role in ("holds", "effect", "run"):
        if hasattr(node, role):
            return [node.name or _named(getattr(node, role))]
    flags = [flag for flag in ("reactive", "random") if getattr(node, flag, False)]
    kind = "machine" if isinstance(node, decision.RunMachine) else type(node).__name__.lower()
    lines = [" ".join([*flags, kind]), node.name, _named(getattr(node, "message", ""))]
    given = ((name, getattr(node, name, None)) for name in _SETTINGS)
    return [*filter(None, lines), *(f"{name}: {value:g}" for name, value in given if value is not None)]


def _node(drawing: Drawing, group: Box, node: Node) -> Box:
    asks = isinstance(node, decision.Condition | decision.Received)
    box = drawing.box(group, "question" if asks else "round" if _is_leaf(node) else "plain", *_label(node))
    if _is_leaf(node):
        return box
    numbers = [str(number + 1) * (len(node.children) > 1) for number in range(len(node.children))]
    for label, child in zip(getattr(node, "branches", numbers), node.children, strict=True):
        drawing.arrow(box, _node(drawing, group, child), label)
    if isinstance(node, decision.RunMachine):
        inner = drawing.box(group, "group", node.machine.name)
        _machine(drawing, inner, node.machine)
        drawing.arrow(box, inner, dotted=True)
    return box


def _choice(drawing: Drawing, group: Box, choice: Any) -> None:
    from rabble.systems import choices, neural

    if not isinstance(choice, choices.Choice):
        raise TypeError(f"diagram: expected a machine, a tree or a choice, got {choice!r:.60}")
    if isinstance(choice, choices.DecisionTree):
        _branch(drawing, group, choice.root, {})
        return
    options = {name: drawing.box(group, "round", name) for name in choice.names}
    if isinstance(choice, choices.Utility):
        inputs: dict[str, Box] = {}
        for option in choice.options:
            options[option.name].lines += [f"weight: {option.weight:g}"] * (option.weight != 1)
            for each in option.considerations:
                if (name := _named(each.input)) not in inputs:
                    inputs[name] = drawing.box(group, "plain", name)
                curve = ", ".join(map(str, vars(each.curve).values()))
                drawing.arrow(
                    inputs[name], options[option.name], f"{type(each.curve).__name__.lower()} {curve}"
                )
    elif isinstance(choice, choices.FuzzyRules):
        for text, rule in zip(choice.rules, choice._parsed, strict=True):
            drawing.arrow(drawing.box(group, "plain", text), options[rule.option])
    elif isinstance(choice, neural.NeuralChoice):
        network = choice.network
        middle = drawing.box(
            group,
            "question",
            "network",
            network if isinstance(network, str) else "-".join(map(str, network.sizes)),
        )
        for name in choice.sense_names:
            drawing.arrow(drawing.box(group, "plain", name), middle)
        for output in options.values():
            drawing.arrow(middle, output)


def _branch(drawing: Drawing, group: Box, branch: Any, drawn: dict[int, Box]) -> Box:
    if isinstance(branch, str):
        return drawing.box(group, "round", branch)
    if id(branch) not in drawn:
        bounds = [
            f"{side} {at:g}" for side in ("above", "below") if (at := getattr(branch, side)) is not None
        ]
        box = drawn[id(branch)] = drawing.box(group, "question", _named(branch.input), *bounds)
        drawing.arrow(box, _branch(drawing, group, branch.yes, drawn), "yes")
        drawing.arrow(box, _branch(drawing, group, branch.no, drawn), "no")
    return drawn[id(branch)]
