import numpy as np
import pytest

from rabble.engine import InvalidValueError, NotFoundError, load_map, maps

ASCII = "#..\n.#.\n"
MOVING_AI = "type octile\nheight 2\nwidth 3\nmap\n@.G\nST.\n"
COSTS = [[np.inf, 1, 1], [1, np.inf, 1]]


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "уровень 1.map"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_map(path).grid

    return load


SAVED_AS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "doubled cr": lambda text: text.replace("\n", "\r\r\n"),
    "no last newline": str.rstrip,
    "blank lines": lambda text: f"\n\n{text}\n \n",
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "dos end": lambda text: text + "\x1a",
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
}


@pytest.mark.parametrize("text", [ASCII, MOVING_AI], ids=["ascii", "moving ai"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_maps_read_the_same_however_they_are_saved(load, text, form):
    assert load(SAVED_AS[form](text)).costs.tolist() == COSTS


def test_a_header_may_vary_in_case_spacing_and_order(load):
    assert load("Type  Octile\nWIDTH\t3\nheight 2\n\nmap\nO..\n.W.").costs.tolist() == COSTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "the file is empty"),
        ("...\n..\n", "line 2, column 3: this row has 2 cells, but the first row has 3"),
        ("..\n.\n", "this row has 1 cell, but"),
        (MOVING_AI.replace("type", "typ"), "line 1: expected 'type octile'"),
        ("...\n\n...\n", "line 2, column 1: this row has 0 cells"),
        ("...\n.x.\n", "line 2, column 2: unknown letter 'x'"),
        (MOVING_AI.replace("octile", "hex"), "line 1: expected 'type octile'"),
        (MOVING_AI.replace("width 3", "height 3"), "line 3: expected 'width W'"),
        (MOVING_AI.replace("height 2", "height two"), "line 2: the height must be a whole number"),
        (MOVING_AI.replace("width 3", "width 99999"), "line 3: the width must be .* to 4096"),
        (MOVING_AI.replace("width 3", "width 4"), "line 5, column 4: .* the header says 4"),
        (MOVING_AI.replace("height 2", "height 3"), "line 6: the map has 2 rows, but the header says 3"),
        (MOVING_AI.replace("height 2", "height 1"), "line 6: the map has 2 rows"),
        (MOVING_AI.replace("G", "#"), "line 5, column 3: unknown letter '#'"),
        ("type octile\nheight 2\n", "ends before the line 'width W'"),
        ("type octile\nheight 2\nwidth 3\nmap\n", "no rows"),
        (b"..\n.\xe9\n", "line 2, column 2: this is not UTF-8"),
        (b"..\n.\0\n", "line 2, column 2: a zero byte"),
        pytest.param("." * 4097, "past the limit", id="too wide"),
        pytest.param(".\n" * 4097, "line 4097: the map is past the limit", id="too high"),
    ],
)
def test_an_error_names_the_file_and_the_place(load, content, message):
    with pytest.raises(InvalidValueError, match=f"уровень 1.map.*{message}"):
        load(content)


def test_a_file_past_the_size_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(maps, "MAX_MAP_BYTES", len(ASCII) - 1)
    with pytest.raises(InvalidValueError, match="larger than the limit of 7 bytes"):
        load(ASCII)


def test_a_missing_file_gets_a_near_match_and_a_folder_is_named(tmp_path):
    (tmp_path / "level.map").write_text(ASCII)
    with pytest.raises(NotFoundError, match=r"Did you mean 'level\.map'"):
        load_map(tmp_path / "levle.map")
    with pytest.raises(InvalidValueError, match="it is a folder"):
        load_map(tmp_path)


def test_the_published_maps_load_letter_for_letter(shared_data):
    paths = sorted((shared_data / "maps").glob("*.map"))
    assert paths
    for path in paths:
        letters = np.array([list(row) for row in path.read_text().split()[7:]])
        assert np.array_equal(load_map(path).grid.walls, np.isin(letters, list("@OTW"))), path.name
