"""Short names for the functions, nodes and transitions of a brain."""

import ast
import functools
import linecache
from pathlib import Path
from types import CodeType
from typing import Any

from rabble.components import Status
from rabble.engine.schedule import name_of
from rabble.systems.callbacks import OneByOne
from rabble.systems.decision import Node, Transition, trees
from rabble.systems.decision.tree_plans import function_of


def title(function: Any) -> str:
    """A function's name. A lambda has none, so its text stands for it."""
    function = function.function if type(function) is OneByOne else function
    parts: list[Any] = getattr(function, "parts", [])
    name, joins = name_of(function), getattr(function, "joins", "")
    if "<lambda>" not in name:
        return name
    if joins:
        return f"not {title(parts[0])}" if joins == "not" else f"({f' {joins} '.join(map(title, parts))})"
    code = getattr(function, "__code__", None)
    return _lambda_text(code, code.co_filename) if code else name


@functools.lru_cache(512)
def _lambda_text(code: CodeType, file: str) -> str:
    spans = [
        (line, start) for line, _, start, end in code.co_positions() if line and start is not None and end
    ]
    bodies = [
        each.body
        for each in _lambdas_in(file)
        if each.lineno == code.co_firstlineno
        and (not spans or any((each.body.lineno, each.body.col_offset) == span for span in spans))
    ]
    if len(bodies) == 1 and len(text := ast.unparse(bodies[0])) <= 70:
        return f"`{text}`"
    return f"the lambda at {Path(file).name}:{code.co_firstlineno}"


@functools.lru_cache(16)
def _lambdas_in(file: str) -> list[ast.Lambda]:
    try:
        module = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):  # edited since it was run
        return []
    return [each for each in ast.walk(module) if isinstance(each, ast.Lambda)]


def message_label(message: object) -> str:
    return message.__name__ if isinstance(message, type) else f"{message!r:.80}"


def transition_label(transition: Transition) -> str:
    on = transition.on
    words = [
        *([f"on {on.name.lower()}"] if isinstance(on, Status) else []),
        *([f"on {message_label(on)}"] if isinstance(on, str | type) else []),
        *([f"after {transition.after:g} s"] if transition.after is not None else []),
        *([title(transition.when)] if transition.when else []),
        *(["push"] if transition.push else ["pop"] if transition.pop else []),
    ]
    return ", ".join(words) or "always"


def node_kind(node: Node) -> str:
    """That of the built-in class that it is, or derives from."""
    own = (kind for kind in type(node).__mro__ if kind.__module__.startswith("rabble.systems.decision."))
    return next(own).__name__.lower()


def node_label(node: Node) -> str:
    kind = node_kind(node)
    match node:
        case trees.Wait():
            kind = f"wait {node.seconds:g}{'' if node.up_to is None else f' to {node.up_to:g}'} s"
        case trees.Timeout() | trees.Cooldown():
            kind = f"{kind} {node.seconds:g} s"
        case trees.Received():
            kind = f"received {message_label(node.message)}"
        case trees.Repeat() if node.times:
            kind = f"repeat {node.times} times"
        case trees.Retry() if node.attempts:
            kind = f"retry {node.attempts} times"
        case trees.Action():
            kind = title(node.run)
        case trees.Sequence() | trees.Selector() | trees.Parallel():
            kind = "reactive " * bool(node.reactive) + "random " * bool(getattr(node, "random", 0)) + kind
        case _ if function := function_of(node):
            kind = title(function)
    return node.name or kind
