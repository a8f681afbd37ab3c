"""The terrain that letters give."""

from math import inf

import pytest

from rabble.engine import InvalidValueError, load_map

HEADER = "type octile\nheight 1\nwidth 5\nmap\n"


def row(tmp_path, text, **options):
    (tmp_path / "level").write_text(text, encoding="utf-8")
    grid = load_map(tmp_path / "level", **options).grid
    names = grid.terrain_at([(x, 0) for x in range(grid.width)])
    return list(zip(names.tolist(), grid.costs[0].tolist(), strict=True))


def test_moving_ai_has_water_swamp_and_trees(tmp_path):
    expected = [("", 1), ("water", inf), ("swamp", 1), ("trees", inf), ("", inf)]
    assert row(tmp_path, HEADER + ".WST@") == expected
    expected[2] = ("bog", 4)
    assert row(tmp_path, HEADER + ".WST@", legend={"S": ("bog", 4)}) == expected


def test_a_legend_adds_letters(tmp_path):
    legend = {"≈": ("water", inf), "]": ("water", 3), "^": ("", 2)}
    assert row(tmp_path, "^≈]#.", legend=legend) == [
        ("", 2),
        ("water", inf),
        ("water", 3),
        ("", inf),
        ("", 1),
    ]
    with pytest.raises(
        InvalidValueError, match=r"column 2: unknown letter 'x'. Expected '.' ']' '\^' for ground"
    ):
        row(tmp_path, "≈x", legend=legend)
    with pytest.raises(InvalidValueError, match="a Tiled map takes no legend"):
        row(tmp_path, "<map/>", legend=legend)


@pytest.mark.parametrize(
    "legend",
    ["~", {"~~": ("a", 1)}, {" ": ("a", 1)}, {"<": ("a", 1)}, {"~": "ab"}, {"~": ("a", 0)}, {"~": (1, "a")}],
)
def test_a_wrong_legend_is_refused(tmp_path, legend):
    with pytest.raises(InvalidValueError, match="The legend "):
        row(tmp_path, ".", legend=legend)
