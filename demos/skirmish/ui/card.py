"""The command card: what the selection can be told to do or make, by click or by key."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from rabble.components import Ferry, Footprint, Labourer, ProductionQueue, Steering, Weapon
from rabble.demos.rts.ui.pen import DIM, FRIENDLY, GOLD, MARGIN, TEXT, WHITE, Pen
from rabble.demos.rts.ui.state import Box, Interface, player_commands
from rabble.demos.skirmish.state import BLUE, Blurbs
from rabble.demos.skirmish.ui.orders import loaded_boats, rallying
from rabble.demos.skirmish.ui.pending import jobs_at, left_to_spend, lock_on, want_for
from rabble.demos.skirmish.ui.state import Desk
from rabble.demos.skirmish.ui.things import finished, kinds_of, own_selection
from rabble.demos.skirmish.ui.widgets import (
    ALARM,
    GOOD_COLORS,
    SMALL,
    add_icon,
    add_price,
    clipped,
    title_of,
    wrapped,
)
from rabble.engine import Batch, World
from rabble.engine.graphics import Controls
from rabble.systems.economy import Economy, Product, Upgrade, account

WIDTH, HEIGHT = 404, 124
_COLUMNS, _PRODUCT_HEIGHT, _ORDER_HEIGHT = 6, 80, 28
_PRODUCT_KEYS = "qwerty"  # by place, so that whatever the rules list has a key
_ORDERS = {
    "attack": ("a", "Attack", "Click an enemy, or a place to fight your way to."),
    "stop": ("s", "Stop", "Drop every order and job."),
    "hold": ("d", "Hold", "Stay put, and fight only what comes in reach."),
    "patrol": ("p", "Patrol", "Walk between here and a place, fighting on the way."),
    "repair": ("f", "Repair", "Mend a building, or help to finish one. A right-click on it does the same."),
    "unload": ("u", "Unload", "Click the shore to land on. A right-click on land does the same."),
    "rally": ("f", "Rally", "Where recruits go. Peasants work a mine or tree there. Or just right-click."),
    "unqueue": ("x", "Cancel", "Take the last thing off the queue, and get its price back."),
    "demolish": ("delete", "Raze", "Press twice to pull it down."),
}


@dataclass(frozen=True)
class Entry:
    action: str
    key: str
    label: str
    about: str
    problem: str = ""
    product: str = ""  # with the rest, of what is built, trained or researched
    cost: Mapping[str, int] = field(default_factory=dict)
    seconds: float = 0.0
    supply: int = 0
    locked: bool = False  # by more than its price
    provides: int = 0  # supply


def entries(world: World) -> list[Entry]:
    own = own_selection(world)
    if not own or not player_commands(world):
        return []
    return [*_products(world, own), *_orders(world, own)]


def disarm(world: World, controls: Controls) -> None:
    """An action that waits for its click is dropped once those who could do it are no longer selected."""
    interface = world.resource(Interface)
    if interface.aiming and all(entry.action != interface.aiming for entry in entries(world)):
        interface.aiming = ""


def _products(world: World, own: Batch) -> list[Entry]:
    economy, blurbs = world.resource(Economy), world.resource(Blurbs).text
    makers = set(kinds_of(world, finished(own))) | ({""} if own.having(Labourer) else set())
    researched, found = account(world, BLUE).researched, []
    offers: list[tuple[str, Product | Upgrade, str]] = [
        (name, each, "train" if each.made_at else "build") for name, each in economy.catalogue.items()
    ]
    offers += [(name, each, "research") for name, each in economy.upgrades.items()]
    for place, (name, offer, verb) in enumerate(each for each in offers if each[1].made_at in makers):
        lock = lock_on(world, name)
        found.append(
            Entry(
                f"{verb} {name}",
                _PRODUCT_KEYS[place : place + 1],
                title_of(name),
                blurbs.get(name, ""),
                lock or want_for(world, name),
                name,
                {} if name in researched else offer.cost,
                offer.time,
                getattr(offer, "supply", 0),
                bool(lock),
                getattr(offer, "provides", 0),
            )
        )
    return found


def _orders(world: World, own: Batch) -> list[Entry]:
    mobile, queues = own.having(Steering), own.having(ProductionQueue)
    offered = {
        "attack": mobile.having(Weapon),
        "stop": mobile,
        "hold": mobile.having(Weapon),
        "patrol": mobile.having(Weapon),
        "repair": own.having(Labourer),
        "unload": own.having(Ferry),
        "rally": rallying(world, own),
        "unqueue": finished(queues),
        "demolish": own.having(Footprint),
    }
    problems = {
        "unload": "" if loaded_boats(world, own) else "Nobody is aboard",
        "unqueue": "" if any(jobs_at(world, each) for each in queues) else "The queue is empty",
    }
    found = [Entry(name, *_ORDERS[name], problems.get(name, "")) for name, able in offered.items() if able]
    if len(mobile) > 1:
        shape = world.resource(Interface).shape or "loose"
        found.append(Entry("shape", "g", shape.title(), "The formation that orders are given in."))
    return found


def add_card(world: World, pen: Pen, offered: list[Entry]) -> float:
    """Returns its top."""
    products, orders = (
        [each for each in offered if each.product],
        [each for each in offered if not each.product],
    )
    rows = max(math.ceil(len(products) / _COLUMNS), 1)
    right, bottom = pen.width - MARGIN, pen.height - MARGIN
    left, top = right - WIDTH, bottom - HEIGHT - (rows - 1) * (_PRODUCT_HEIGHT + 4)
    if not products:
        top = bottom - _ORDER_HEIGHT - 12
    pen.panel((left, top, right, bottom))
    aiming, held = world.resource(Interface).aiming, left_to_spend(world)
    step = _step(len(products))
    for place, entry in enumerate(products):
        x, y = left + 6 + step * (place % _COLUMNS), top + 6 + (_PRODUCT_HEIGHT + 4) * (place // _COLUMNS)
        box = x, y, x + step - 4, y + _PRODUCT_HEIGHT
        _add_product(world, pen, entry, box, held, aiming == entry.action)
    step, y = _step(len(orders)), bottom - 6 - _ORDER_HEIGHT
    for place, entry in enumerate(orders):
        x, armed = left + 6 + step * place, entry.action == "demolish" and is_condemned(world)
        pen.button((x, y, x + step - 4, y + _ORDER_HEIGHT), entry.action, lit=armed or aiming == entry.action)
        key, size = (
            "Del" if entry.key == "delete" else entry.key.upper(),
            14 if len(orders) < _COLUMNS else SMALL,
        )
        pen.text(key, x + 5, y + 14, DIM if entry.problem else GOLD, size)
        label = "Sure?" if armed else entry.label
        pen.text(label, x + 9 + pen.measure(key, size)[0], y + 14, DIM if entry.problem else TEXT, size)
    return top


def _step(buttons: int) -> float:
    """From one button to the next. A few have room for longer names."""
    return (WIDTH - 8) / min(max(buttons, 4), _COLUMNS)


def is_condemned(world: World) -> bool:
    return world.resource(Desk).condemned == tuple(own_selection(world))


def _add_product(world: World, pen: Pen, entry: Entry, box: Box, held: Mapping[str, int], lit: bool) -> None:
    left, top, right, bottom = box
    middle = (left + right) / 2
    pen.button(box, entry.action, lit=lit)
    if entry.problem:
        pen.fill(box, 0x0A0B0EB0 if entry.locked else 0x0A0B0E50)
    tint = 0x707070C0 if entry.locked else 0xC0C0C0FF if entry.problem else WHITE
    add_icon(world, pen, entry.product, BLUE, middle + 3, top + 28, 38, tint)
    pen.text(entry.key.upper(), left + 4, top + 9, DIM if entry.problem else GOLD)
    label = (
        entry.label if pen.measure(entry.label, SMALL)[0] <= right - left else entry.label.split()[-1].title()
    )
    pen.text(
        clipped(pen, label, right - left, SMALL), middle, top + 56, DIM if entry.problem else TEXT, SMALL, 0.5
    )
    widths = [pen.measure(str(amount), SMALL)[0] + 6 for amount in entry.cost.values()]
    x = middle - sum(widths) / 2 + 3
    for (good, amount), width in zip(entry.cost.items(), widths, strict=True):
        color = ALARM if held.get(good, 0) < amount else GOOD_COLORS.get(good, TEXT)
        pen.text(str(amount), x, bottom - 10, DIM if entry.locked else color, SMALL)
        x += width


def add_tip(world: World, pen: Pen, entry: Entry, bottom: float) -> None:
    """Over the card: all about the entry under the mouse."""
    right = pen.width - MARGIN
    left, about, problem = right - WIDTH, wrapped(entry.about, WIDTH - 24), wrapped(entry.problem, WIDTH - 24)
    top = bottom - 44 - pen.row * (len(about) + len(problem))
    pen.fill((left, top, right, bottom), 0x171A21F4)
    pen.outline((left, top, right, bottom), 0x8C7648FF)
    pen.text(entry.label, left + 12, top + 19, GOLD, 18)
    if entry.cost:
        x = add_price(
            world,
            pen,
            entry.cost,
            left_to_spend(world),
            left + 28 + pen.measure(entry.label, 18)[0],
            top + 20,
        )
        if entry.supply:
            add_price(world, pen, {"supply": entry.supply}, {"supply": entry.supply}, x, top + 20)
        if entry.provides:
            add_icon(world, pen, "supply", "", x + 9, top + 20, 20)
            pen.text(f"+{entry.provides}", x + 22, top + 20, FRIENDLY)
        pen.text(f"{entry.seconds:g} s", right - 12, top + 20, DIM, align=1)
    if about:
        pen.lines(about, left + 12, top + 44)
    if problem:
        pen.lines(problem, left + 12, top + 44 + pen.row * len(about), ALARM)
