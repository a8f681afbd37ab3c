"""How much one map may ask of the reader. The manual lists each limit."""

from rabble.engine.errors import InvalidValueError

MAX_TOTAL_CHARACTERS = 256 * 2**20
MAX_DEPTH = 64
MAX_ELEMENTS = 1_000_000
MAX_TILES = 2**26
MAX_POINTS = 2**22
MAX_SHAPE_CELLS = 2**28
MAX_NUMBER = 10**9
MAX_IMAGE_PIXELS = 2**26
MAX_TEXT_LETTERS = 10_000


class Allowance:
    """A limit on a sum, so that many small parts can't do what one large part may not."""

    def __init__(self, limit: int, what: str) -> None:
        self._limit, self._what, self._spent = limit, what, 0

    def spend(self, amount: int, place: str) -> None:
        self._spent += amount
        if self._spent > self._limit:
            raise InvalidValueError(f"{place}: the map is past the limit of {self._limit:,} {self._what}.")
