"""Buildings, trees and whatever else stands on whole cells: where they are, and how to come up to them."""

from typing import TYPE_CHECKING

from rabble.systems.footprints.covering import covered_cells, footprint_boxes, footprints_plugin

if TYPE_CHECKING:
    from rabble.systems.footprints.approaching import approach, gap_to

__all__ = ["approach", "covered_cells", "footprint_boxes", "footprints_plugin", "gap_to"]

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        """These two need navigation, which itself needs this package."""
        if name not in ("approach", "gap_to"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rabble.systems.footprints import approaching

        return getattr(approaching, name)
