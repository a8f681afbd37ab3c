"""Boxes and arrows, written as Mermaid or DOT. No label can be taken for markup."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Look = Literal["plain", "round", "question", "start", "group"]

_MERMAID_LOOKS = {"plain": '["{}"]', "round": '("{}")', "question": '{{{{"{}"}}}}', "start": '((" "))'}
_DOT_LOOKS = {
    "plain": "shape=box",
    "round": "shape=box, style=rounded",
    "question": "shape=hexagon, margin=0",
    "start": "shape=point, width=0.15",
}
_MERMAID_MARKUP = re.compile(r"[^\w .,:()=/'?!+-]|:(?! )|(?<![^\W_])_|_(?![^\W_])|^[ +-]|(?<=\d)[.)](?= |$)")


@dataclass
class Box:
    id: str
    lines: list[str]
    look: Look
    inside: list["Box"] = field(default_factory=list)


class Drawing:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self.top = Box("", [], "group")
        self._arrows: list[tuple[Box, Box, str, bool]] = []

    def box(self, group: Box, look: Look, *lines: str) -> Box:
        group.inside.append(Box(f"n{next(self._numbers)}", [_one_line(each) for each in lines], look))
        return group.inside[-1]

    def arrow(self, start: Box, end: Box, label: str = "", dotted: bool = False) -> None:
        self._arrows.append((start, end, _one_line(label), dotted))

    def mermaid(self) -> str:
        lines = ["flowchart TD", *_mermaid_boxes(self.top, "  ")]
        for start, end, label, dotted in self._arrows:
            words = f'|"{_mermaid_text([label])}"|' if label else ""
            lines.append(f"  {start.id} {'-.->' if dotted else '-->'}{words} {end.id}")
        return "\n".join(lines) + "\n"

    def dot(self) -> str:
        lines = ["digraph {", "  compound=true; ordering=out;", *_dot_boxes(self.top, "  ")]
        for start, end, label, dotted in self._arrows:
            marks = [f'label="{_dot_text([label])}"'] * bool(label) + ["style=dashed"] * dotted
            # DOT joins nodes only. An arrow is clipped at a cluster, unless its other end is inside.
            for key, box, other in (("ltail", start, end), ("lhead", end, start)):
                if box.look == "group" and not _holds(box, other):
                    marks.append(f"{key}=cluster_{box.id}")
            lines.append(
                f"  {_anchor(start)} -> {_anchor(end)}{f' [{j}]' if (j := ', '.join(marks)) else ''};"
            )
        return "\n".join([*lines, "}\n"])


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _mermaid_text(lines: list[str]) -> str:
    return "<br>".join(_MERMAID_MARKUP.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)


def _mermaid_boxes(group: Box, indent: str) -> Iterator[str]:
    for box in group.inside:
        if box.look == "group":
            yield f'{indent}subgraph {box.id} ["{_mermaid_text(["; ".join(box.lines)])}"]'
            yield from _mermaid_boxes(box, indent + "  ")
            yield f"{indent}end"
        else:
            yield indent + box.id + _MERMAID_LOOKS[box.look].format(_mermaid_text(box.lines))


def _dot_text(lines: list[str]) -> str:
    return r"\n".join(line.replace("\\", "\\\\").replace('"', r"\"").replace("&", "&amp;") for line in lines)


def _dot_boxes(group: Box, indent: str) -> Iterator[str]:
    for box in group.inside:
        if box.look == "group":
            yield f"{indent}subgraph cluster_{box.id} {{"
            yield f'{indent}  label="{_dot_text(box.lines)}"; style=rounded;'
            yield from _dot_boxes(box, indent + "  ")
            yield f"{indent}}}"
        else:
            yield f'{indent}{box.id} [label="{_dot_text(box.lines)}", {_DOT_LOOKS[box.look]}];'


def _holds(group: Box, box: Box) -> bool:
    return group is box or any(_holds(each, box) for each in group.inside)


def _anchor(box: Box) -> str:
    return _anchor(box.inside[0]) if box.look == "group" else box.id
