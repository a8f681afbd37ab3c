"""How widgets look."""

from dataclasses import dataclass

from rabble.engine.errors import InvalidValueError
from rabble.engine.graphics.values import as_colors, positive


@dataclass(frozen=True, kw_only=True)
class Theme:
    """Colours are 0xRRGGBBAA, and lengths are HUD units."""

    text: int = 0xF4EEDCFF
    muted: int = 0x8F93A0FF
    accent: int = 0xF4C854FF
    panel: int = 0x171A21F4
    button: int = 0x2B303CFF
    focused: int = 0x414859FF
    well: int = 0x07080BD0
    shade: int = 0x05060A98
    font: str = ""
    shadow: bool = True
    text_size: int = 20
    title_size: int = 44
    padding: float = 18
    gap: float = 8
    radius: float = 8
    scale: float = 1

    def __post_init__(self) -> None:
        for name in ("text", "muted", "accent", "panel", "button", "focused", "well", "shade"):
            color(getattr(self, name), f"Theme.{name}")
        for name in ("text_size", "title_size", "scale"):
            positive(getattr(self, name), f"Theme.{name}")
        for name in ("padding", "gap", "radius"):
            length(getattr(self, name), f"Theme.{name}")


def color(value: int, what: str) -> int:
    if (checked := as_colors(value, what)).ndim:
        raise InvalidValueError(f"{what} must be one int 0xRRGGBBAA, not {value!r:.60}.")
    return int(checked)


def length(value: float, what: str) -> float:
    return 0.0 if value == 0 else positive(value, what)
