"""Edits of a YAML text that change only the characters that must change.

A node's comments are the lines straight above it, the end of its last line, and any deeper lines straight
below. An edit of what has an anchor reaches its aliases. Each result is read again, and refused unless it
holds just what was meant.
"""

import json
import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from typing import Any

from rabble.engine import InvalidValueError, NotFoundError
from rabble.systems.editing.extents import (
    STEP,
    Extent,
    Splice,
    after_dash,
    extents_of,
    gap_after,
    has_own_line,
    in_one_piece,
    indented,
    line_start,
    lines_of,
    put_block,
    put_inline,
)
from rabble.systems.editing.spelling import spell
from rabble.systems.editing.syntax import Changes, DataPath, Entry, Part, Syntax, entry_of, syntax_of

KEPT: Any = object()  # in a wrapper, the node that is wrapped


def _apply(syntax: Syntax, splices: Iterable[Splice], part: Part, change: Callable[[Any], Any]) -> str:
    return _checked(syntax, splices, {part: change})


def _checked(syntax: Syntax, splices: Iterable[Splice], changes: Changes) -> str:
    text = syntax.text
    for start, end, new in sorted(splices, key=lambda each: each[:2])[::-1]:
        text = text[:start] + new + text[end:]
    where = f"line {syntax.line(min(each.start for each in changes))}"
    try:
        same = json.dumps(syntax_of(text).data()) == json.dumps(syntax.data(changes))
    except InvalidValueError as error:
        raise InvalidValueError(f"This edit cannot be made at {where}. {error}") from None
    if not same:
        raise InvalidValueError(f"As {where} is written, this edit would change more. Make it in the file.")
    return text


def put(text: str, path: DataPath, value: Any) -> str:
    """Write a value over another, or under a new key. Mappings that lead to it are made."""
    syntax = syntax_of(text)
    if not path:  # the file holds nothing yet
        new = "\n" * (text[-1:] not in "\n") + spell(value, as_item=True) + "\n"
        return _apply(syntax, [(len(text), len(text), new)], syntax.root, lambda _: value)
    try:
        outer = syntax.find(path[:-1]).resolved
    except NotFoundError:
        return put(text, path[:-1], {path[-1]: value})
    if outer.entries is None:
        return put(text, path[:-1], {path[-1]: value})
    entries = outer.entries
    if outer.is_mapping and all(each.name != path[-1] for each in entries):
        return _add(syntax, outer, len(entries), {path[-1]: value}, lambda held: held | {path[-1]: value})
    part = entry_of(outer, path[-1])[1].value
    written = text[part.start : part.end]
    new = spell(value, as_item=outer.is_block and not outer.is_mapping and not part.anchor)
    if isinstance(value, str) and part.entries is None and value.isprintable():
        new = {"'": "'" + value.replace("'", "''") + "'", '"': json.dumps(value, ensure_ascii=False)}.get(
            written[:1], new
        )
    if part.is_flow and not part.is_bare_pair and isinstance(value, dict):
        new = spell(value)
    return _apply(syntax, put_inline(syntax, part, new), part, lambda _: value)


def insert(text: str, path: DataPath, index: int, value: Any) -> str:
    syntax = syntax_of(text)
    part = syntax.find(path).resolved
    if part.entries is None or part.is_mapping or not 0 <= index <= len(part.entries):
        raise NotFoundError(f"The file has no list with a place {index} there.")
    return _add(syntax, part, index, value, lambda held: [*held[:index], value, *held[index:]])


def _add(syntax: Syntax, part: Part, index: int, value: Any, change: Callable[[Any], Any]) -> str:
    text, extents = syntax.text, extents_of(syntax.text, part)
    in_pairs = part.is_mapping or part.is_block or any(each.value.is_bare_pair for each in part.entries or ())
    new = "- " * (part.is_block and not part.is_mapping) + spell(value, as_item=in_pairs)
    comma = "," * part.is_flow
    if part.is_bare_pair:
        splices = [(part.start, part.start, "{"), (part.end, part.end, f", {new}}}")]
    elif not extents:
        splices = [(part.start + 1, part.start + 1, new)]
    elif index < len(extents):
        next_one = extents[index]
        indent, at = " " * next_one.column, next_one.start
        if next_one.starts_line:
            splices = [(at, at, f"{indent}{new}{comma}\n")]
        else:
            splices = [(at, at, f"{new}, " if part.is_flow else f"{new}\n{indent}")]
    elif part.is_block or has_own_line(extents[-1], part):
        last = extents[-1]
        had_comma = text.startswith(",", syntax.skip(last.body[1]))
        splices = (
            [] if had_comma else [(last.body[1], last.body[1], gap_after(text, last) * part.is_flow + comma)]
        )
        splices.append((last.end, last.end, f"\n{' ' * last.column}{new}{comma * had_comma}"))
    else:
        at = extents[-1].body[1]
        splices = [(at, at, f"{gap_after(text, extents[-1])}, {new}")]
    return _apply(syntax, splices, part, change)


def _own_entry(syntax: Syntax, path: DataPath) -> tuple[Part, list[Entry], int]:
    outer, entry = entry_of(syntax.find(path[:-1]), path[-1])
    if outer is not syntax.find(path[:-1]).resolved:
        line = syntax.line(entry.start)
        raise InvalidValueError(f"{path[-1]!r:.60} is merged in from line {line}. Change it in the file.")
    entries = outer.entries or []
    return outer, entries, entries.index(entry)


def remove(text: str, path: DataPath) -> str:
    syntax = syntax_of(text)
    part, entries, index = _own_entry(syntax, path)
    extents = extents_of(text, part)
    gone = extents[index]
    if part.is_bare_pair or (part.is_block and len(entries) == 1):
        splices = put_inline(syntax, part, "{}" if part.is_mapping else "[]")
    elif part.is_flow:
        splices = _out_of_flow(syntax, part, extents, index)
    elif gone.starts_line:
        splices = [(gone.start - 1, gone.end, "") if gone.start else (0, gone.end + 1, "")]
    else:  # it shares its line with a dash, which the next one takes over
        line, following = line_start(text, gone.start), extents[1].body[0]
        between = text[gone.end + 1 : line_start(text, following)]
        splices = [(line, line, between), (gone.start, following, "")]

    def change(held: Any) -> Any:
        del held[path[-1]]
        return held

    return _apply(syntax, splices, part, change)


def _out_of_flow(syntax: Syntax, part: Part, extents: list[Extent], index: int) -> list[Splice]:
    text, gone = syntax.text, extents[index]
    start, end = gone.body
    has_comma = text.startswith(",", comma := syntax.skip(end))
    splices = []
    if index and not has_comma:
        before = syntax.skip(extents[index - 1].body[1])
        if not text[before + 1 : start].strip() and not has_own_line(gone, part):
            return [(before, end, "")]
        splices.append((before, before + 1, ""))
    if has_own_line(gone, part) and (not has_comma or comma < gone.end):
        return [*splices, (gone.start - 1, gone.end, "")]
    if has_comma:
        spaces = len(text[comma + 1 :]) - len(text[comma + 1 :].lstrip(" "))
        splices.append((comma, comma + 1 + spaces * (text[comma + 1 + spaces] != "#"), ""))
    return [*splices, (start, end, "")]


def move(text: str, path: DataPath, to: int) -> str:
    """Move an entry to another place among its siblings."""
    syntax = syntax_of(text)
    part, entries, index = _own_entry(syntax, path)
    if not 0 <= to < len(entries):
        raise NotFoundError(f"The file has no place {to} there.")
    order = list(range(len(entries)))
    order.insert(to, order.pop(index))
    extents = extents_of(text, part)
    pairs = [(extents[place], extents[source]) for place, source in enumerate(order) if place != source]
    splices = [(old.body[1], old.body[1], gap_after(text, new)) for old, new in pairs if part.is_flow]
    for name in ("above", "body", "after"):
        spans = [(getattr(old, name), getattr(new, name)) for old, new in pairs]
        if all(old and new for old, new in spans):  # or else the comments stay with their lines
            splices += [(old[0], old[1], text[new[0] : new[1]]) for old, new in spans]

    def change(held: Any) -> Any:
        if not part.is_mapping:
            return [held[each] for each in order]
        return {name: held[name] for each in order if (name := entries[each].name) is not None}

    return _apply(syntax, splices, part, change)


def swap(text: str, one: DataPath, other: DataPath) -> str:
    """Exchange two values that stand under the same key in different mappings."""
    syntax = syntax_of(text)
    found = [_own_entry(syntax, path) for path in (one, other)]
    parts = [entries[index].value for _, entries, index in found]
    held = [_held_at(syntax, path) for path in (one, other)]
    splices: list[Splice] = []
    if all(outer.is_block for outer, *_ in found):
        extents = [extents_of(text, outer)[index] for outer, _, index in found]
        for old, new in (extents, extents[::-1]):
            shifted = re.compile(f"^ {{{new.column}}}", re.MULTILINE)
            indent, whole = " " * old.column, text[new.body[0] : new.end]
            first, newline, rest = whole.partition("\n")
            splices.append((old.body[0], old.end, first + newline + shifted.sub(indent, rest)))
            if old.above and new.above:
                splices.append((*old.above, shifted.sub(indent, text[new.above[0] : new.above[1]])))
    else:
        for old_part, new_part, data in zip(parts, parts[::-1], held[::-1], strict=True):
            written = spell(data) if new_part.is_block else in_one_piece(syntax, new_part)
            splices += put_inline(syntax, old_part, written)
    swapped = _checked(syntax, splices, dict(zip(parts, (lambda _: held[1], lambda _: held[0]), strict=True)))
    if len(syntax_of(swapped).comments) < len(syntax.comments):
        line = syntax.line(parts[0].start)
        raise InvalidValueError(f"This edit would lose a comment near line {line}. Make it in the file.")
    return swapped


def assign(text: str, path: DataPath, value: Any) -> str:
    """As `put`, but a collection changes only where it differs, and so keeps its comments."""
    try:
        old = _held_at(syntax_of(text), path)
    except (LookupError, TypeError):
        return put(text, path, value)
    if json.dumps(old) == json.dumps(value):
        return text
    if isinstance(old, dict) and isinstance(value, dict) and old.keys() & value.keys():
        for key, each in value.items():
            text = assign(text, (*path, key), each)
        for key in (key for key in old if key not in value):
            text = remove(text, (*path, key))
        return text
    if not (isinstance(old, list) and isinstance(value, list) and old and value):
        return put(text, path, value)
    before, after = (list(map(json.dumps, each)) for each in (old, value))
    for _, first, last, start, end in SequenceMatcher(None, before, after).get_opcodes()[::-1]:
        kept = min(last - first, end - start)
        for index in range(first + kept, last)[::-1]:
            text = remove(text, (*path, index))
        for step, each in enumerate(value[start:end]):
            index = first + step
            text = assign(text, (*path, index), each) if step < kept else insert(text, path, index, each)
    return text


def _held_at(syntax: Syntax, path: DataPath) -> Any:
    held = syntax.data()
    for key in path:
        held = held[key]
    return held


def rename(text: str, path: DataPath, names: dict[str, str]) -> str:
    """Give keys of one mapping other names, all at once."""
    syntax = syntax_of(text)
    splices = []
    for old, new in names.items():
        _, entries, index = _own_entry(syntax, (*path, old))
        splices += [(key.start, key.end, spell(new)) for key in filter(None, [entries[index].key])]
    part = syntax.find(path).resolved
    return _apply(syntax, splices, part, lambda held: {names.get(key, key): held[key] for key in held})


def wrap(text: str, path: DataPath, wrapper: list[Any] | dict[str, Any]) -> str:
    """Put a node where `KEPT` stands in a list or a mapping, and that in the node's place."""
    syntax = syntax_of(text)
    part = syntax.find(path)
    is_list = isinstance(wrapper, list)
    pairs = list(wrapper.items()) if isinstance(wrapper, dict) else [("", each) for each in wrapper]
    heads = ["" if is_list else f"{spell(key)}: " for key, _ in pairs]

    def change(held: Any) -> Any:
        filled = [(key, held if each is KEPT else each) for key, each in pairs]
        return [each for _, each in filled] if is_list else dict(filled)

    if not part.is_block:
        kept = in_one_piece(syntax, part)
        items = [
            head + (kept if each is KEPT else spell(each))
            for head, (_, each) in zip(heads, pairs, strict=True)
        ]
        new = ("[{}]" if is_list else "{{{}}}").format(", ".join(items))
        return _apply(syntax, put_inline(syntax, part, new), part, change)
    lines: list[str] = []
    for head, (_, each) in zip(heads, pairs, strict=True):
        if each is not KEPT:
            lines.append((head or "- ") + spell(each, as_item=is_list))
        elif is_list:
            lines += after_dash(lines_of(text, part))
        else:
            lines += [head.rstrip(), *indented(lines_of(text, part), STEP)]
    return _apply(syntax, put_block(text, part, lines), part, change)


def lift(text: str, path: DataPath, inner: DataPath) -> str:
    """Put what lies at `inner` within a node in the place of that node."""
    syntax = syntax_of(text)
    part, kept = syntax.find(path), syntax.find(path + inner)
    held = _held_at(syntax, path + inner)
    if not part.start <= kept.start <= kept.end <= part.end:  # an alias gives way to a copy
        return _apply(syntax, put_inline(syntax, part, spell(held)), part, lambda _: held)
    outer, entry = entry_of(syntax.find(path + inner[:-1]), inner[-1])
    own = extents_of(text, outer)[(outer.entries or []).index(entry)]
    if kept.is_block:
        extents = extents_of(text, kept)
        carried = extents[0].start, extents[-1].end
        splices = put_block(text, part, lines_of(text, kept))
    else:
        carried = kept.start, kept.end
        anchor = f"&{kept.anchor} " if kept.anchor else ""
        is_safe = kept.start < kept.end and not kept.is_bare_pair and "\n" not in text[kept.start : kept.end]
        new = text[kept.start : kept.end] if is_safe else in_one_piece(syntax, kept)
        splices = put_inline(syntax, part, anchor + new)
    # Its comments that did not come along go above the line on which it now starts.
    line = line_start(text, min(splices)[0])
    indent = re.sub(r"[^ ].*", "", text[line:], flags=re.DOTALL)
    left = [
        f"{indent}{text[start:end]}\n"
        for start, end in syntax.comments
        if own.start <= start < own.end
        and not carried[0] <= start < carried[1]
        and any(first <= start < last for first, last, _ in splices)
    ]
    return _apply(syntax, [(line, line, "".join(left)), *splices], part, lambda _: held)
