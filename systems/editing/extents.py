"""The lines and comments that belong to a part of a YAML text, and how other text is laid in their place."""

import re
from dataclasses import dataclass

from rabble.systems.editing.spelling import spell
from rabble.systems.editing.syntax import Part, Syntax

Splice = tuple[int, int, str]
STEP = 2
_BLOCK_TAIL = re.compile(r"()[ \t]*(#.*)?$", re.MULTILINE)
_FLOW_TAIL = re.compile(r"((?:[ \t]*[\]},])*)[ \t]*(#.*)?$", re.MULTILINE)
_NEXT_COMMENT = re.compile(r"\n( *)#.*")


@dataclass(frozen=True)
class Extent:
    """An entry with its comments. A span is None where the entry shares that end of its line."""

    above: tuple[int, int] | None
    body: tuple[int, int]
    after: tuple[int, int] | None
    column: int
    starts_line: bool

    @property
    def start(self) -> int:
        return self.above[0] if self.above and self.starts_line else self.body[0]

    @property
    def end(self) -> int:
        return (self.after or self.body)[1]


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def extents_of(text: str, part: Part) -> list[Extent]:
    found: list[Extent] = []
    for entry in part.entries or ():
        line, floor = line_start(text, entry.start), found[-1].end if found else part.lead
        column, starts_line = entry.start - line, not text[line : entry.start].strip()
        top = line
        while starts_line and top > floor and (upper := line_start(text, top - 1)) > floor:
            if not text[upper:top].lstrip().startswith("#"):
                break
            top = upper
        after = None
        if tail := (_FLOW_TAIL if part.is_flow else _BLOCK_TAIL).match(text, entry.end):
            end = tail.end()
            while (below := _NEXT_COMMENT.match(text, end)) and len(below[1]) > column:
                end = below.end()
            after = tail.end(1), end
        above = (top, line) if not found or line > floor else None
        found.append(Extent(above, (entry.start, entry.end), after, column, starts_line))
    return found


def put_inline(syntax: Syntax, part: Part, new: str) -> list[Splice]:
    """Put one line in a part's place."""
    text = syntax.text
    if part.start == part.end:
        lacks_colon = part.in_flow and not part.anchor and text[part.lead - 1] != ":"
        return [(part.lead, part.lead, f"{':' * lacks_colon} {new}")]
    if not part.is_block:
        return [(part.start, part.end, new)]
    extents = extents_of(text, part)
    if not extents[0].starts_line:
        return [(part.start, extents[-1].end, new)]
    return [(part.lead, part.lead, f" {new}"), (extents[0].start - 1, extents[-1].end, "")]


def gap_after(text: str, extent: Extent) -> str:
    """What keeps a comma from joining the colon of an empty value."""
    return " " * (text[extent.body[1] - 1] == ":")


def has_own_line(extent: Extent, part: Part) -> bool:
    return extent.starts_line and extent.after is not None and extent.end < part.end


def in_one_piece(syntax: Syntax, part: Part) -> str:
    """Its text, as it can stand in a flow collection."""
    written = syntax.text[part.start : part.end]
    if part.is_bare_pair:
        return f"{{{written}}}"
    if part.is_flow or part.target or written.startswith(("'", '"')) or re.fullmatch(r"[\w.+-]+", written):
        return written
    return spell(part.held)


def lines_of(text: str, part: Part) -> list[str]:
    """A block collection with its comments, moved to the left margin."""
    extents = extents_of(text, part)
    first = extents[0]
    whole = " " * (0 if first.starts_line else first.column) + text[first.start : extents[-1].end]
    return [re.sub(f"^ {{0,{first.column}}}", "", line) for line in whole.split("\n")]


def indented(lines: list[str], by: int) -> list[str]:
    return [" " * by + line if line else line for line in lines]


def after_dash(lines: list[str]) -> list[str]:
    first = next(index for index, line in enumerate(lines) if not line.lstrip().startswith("#"))
    return [*lines[:first], f"- {lines[first]}", *indented(lines[first + 1 :], STEP)]


def put_block(text: str, part: Part, lines: list[str]) -> list[Splice]:
    """Put these lines in the place of a block collection."""
    extents = extents_of(text, part)
    first, end = extents[0], extents[-1].end
    if first.starts_line:
        # A list may stand level with its key, and a mapping may not.
        is_level = part.parent and extents_of(text, part.parent)[0].column == first.column
        return [(first.start, end, "\n".join(indented(lines, first.column + STEP * bool(is_level))))]
    content = next(index for index, line in enumerate(lines) if not line.lstrip().startswith("#"))
    line, lines = line_start(text, first.start), indented(lines, first.column)
    above = "".join(f"{each}\n" for each in lines[:content])
    return [(line, line, above), (first.start, end, "\n".join(lines[content:]).lstrip(" "))]
