"""One line of the benchmarks' table."""

from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    ours: str
    peer: str
    result: str
    target: str
    holds: bool | None  # None where there is no target


def faster(measure: str, ours: float, peer_name: str, peer: float, target: float) -> Row:
    shown = (f"{ours:.2f} ms", f"{peer_name} {peer:.2f} ms", f"{peer / ours:.1f}x faster")
    return Row(measure, *shown, f"{target:g}x", peer / ours >= target)


def within(measure: str, ours: float, peer_name: str, peer: float, target: float | None) -> Row:
    shown = (f"{ours:.2f} ms", f"{peer_name} {peer:.2f} ms", f"{ours / peer:.3g}x as long")
    if target is None:
        return Row(measure, *shown, "", None)
    return Row(measure, *shown, f"at most {target:.3g}x", ours / peer <= target)
