"""Values as YAML on one line, and back."""

import json
import math
import re
from typing import Any

from rabble.engine import InvalidValueError
from rabble.systems.rules.document import Value, parse, scalar

_PLAIN = re.compile(r"[\w$/(][\w $./()<>=!+*'-]*(?<! )")


class Hex(int):
    """A number that is written 0x..., as a colour is."""

    digits = 8


def spell(value: Any, *, as_item: bool = False) -> str:
    """It fits both block and flow style. After a dash, `as_item` leaves the braces off a lone pair."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{spell(str(key))}: {spell(each)}" for key, each in value.items())
        return pairs if as_item and len(value) == 1 else f"{{{pairs}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, str):
        if _PLAIN.fullmatch(value) and scalar(value) == value:
            return value
        quoted = json.dumps(value, ensure_ascii=False)
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in quoted)
    if isinstance(value, Hex):
        return f"0x{value:0{value.digits}X}"
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}[str(value)]
    return json.dumps(value)


def read_typed(text: str) -> Any:
    """What a line of YAML holds."""
    value, problems = parse("", text.strip())
    if value is None or problems:
        raise InvalidValueError(problems[0].message)
    return plain(value)


def plain(value: Value) -> Any:
    if isinstance(value.held, dict):
        return {name: plain(each) for name, each in value.held.items()}
    if value.hex_digits:
        number = Hex(value.held)
        number.digits = value.hex_digits
        return number
    return list(map(plain, value.held)) if isinstance(value.held, list) else value.held
