import io
import json

import numpy as np
import pytest
from PIL import Image, ImageFile, PngImagePlugin

from rabble.engine import InvalidValueError, NotFoundError, RabbleError
from rabble.engine.graphics import Atlas, Tag, load_aseprite, load_sheet

FRAMES = np.zeros((12, 6, 8, 4), np.uint8)
FRAMES[:, 1:4, 2:7] = np.random.default_rng(1).integers(1, 256, (12, 3, 5, 4)) | (0, 0, 0, 255)


def export(folder, form="array", rotated=False, **meta):
    """FRAMES as hero.json and hero.png, each trimmed to its 5 x 3 pixels."""
    pieces = [Image.fromarray(frame[1:4, 2:7]).rotate(-90 * rotated, expand=True) for frame in FRAMES]
    Image.fromarray(np.hstack(pieces)).save(folder / "hero.png")
    frames = {
        f"hero {number}.aseprite": {
            "frame": {"x": number * piece.width, "y": 0, "w": 5, "h": 3},
            "rotated": rotated,
            "spriteSourceSize": {"x": 2, "y": 1, "w": 5, "h": 3},
            "sourceSize": {"w": 8, "h": 6},
            "duration": 100 * (number + 1),
        }
        for number, piece in enumerate(pieces)
    }
    data = {"frames": list(frames.values()) if form == "array" else frames}
    data["meta"] = {"image": "C:\\art\\hero.png", **meta}
    (folder / "hero.json").write_text(json.dumps(data, sort_keys=form == "sorted"))
    return folder / "hero.json"


def tag(**more):
    return {"name": "walk", "from": 1, "to": 3, **more}


@pytest.mark.parametrize("form", ["array", "hash", "sorted"])
@pytest.mark.parametrize("rotated", [False, True])
def test_trimmed_and_rotated_frames_come_back_whole(tmp_path, form, rotated):
    atlas = Atlas()
    names = atlas.load(export(tmp_path, form, rotated))
    assert names == [f"hero/{number}" for number in range(12)]
    assert np.array_equal([atlas._picture(name).pixels for name in [*names, "hero"]], [*FRAMES, FRAMES[0]])


@pytest.mark.parametrize(
    ("direction", "repeat", "order"),
    [
        ("forward", 0, "123"),
        ("reverse", "2", "321321"),
        ("pingpong", 0, "1232"),
        ("pingpong_reverse", 0, "3212"),
        ("pingpong", "1", "123"),
        ("pingpong", "3", "1232123"),
    ],
)
def test_tags_are_plain_data_and_nothing_is_decoded(tmp_path, monkeypatch, direction, repeat, order):
    path = export(tmp_path, frameTags=[tag(direction=direction, repeat=repeat)])
    monkeypatch.delattr(ImageFile.ImageFile, "load")
    monkeypatch.delattr(Image.Image, "load")
    Atlas().load(sheet := load_aseprite(path))
    frames, seconds = tuple(f"hero/{n}" for n in order), tuple((int(n) + 1) / 10 for n in order)
    assert sheet.tag("walk") == Tag(frames, seconds, loop=not repeat)
    with pytest.raises(NotFoundError, match="Did you mean 'walk'"):
        sheet.tag("wakl")


def test_a_slices_pivot_holds_until_its_next_key(tmp_path):
    bounds = {"x": 2, "y": 1, "w": 4, "h": 4}
    keys = [{"frame": frame, "bounds": bounds, "pivot": {"x": x, "y": 5}} for frame, x in ((0, 0), (2, 4))]
    atlas = Atlas()
    atlas.load(export(tmp_path, slices=[{"name": "hit", "keys": keys[1:]}, {"name": "Pivot", "keys": keys}]))
    assert [atlas._picture(f"hero/{n}").pivot for n in range(4)] == [(0.25, 1)] * 2 + [(0.75, 1)] * 2


@pytest.mark.parametrize(
    ("meta", "words"),
    [
        ({"frameTags": [tag(to=12)]}, "hero.json: the tag 'walk' runs from frame 1 to 12"),
        ({"frameTags": [tag(), tag()]}, "hero.json: two tags"),
        ({"frameTags": [tag(direction="up")]}, r"hero.json: meta.frameTags\[0\].direction: .*'forward'"),
        ({"size": {"w": 9, "h": 9}}, "hero.json: it describes an image of 9 x 9"),
        ({"image": "heor.png"}, "Did you mean 'hero.png'.*hero.json"),
    ],
)
def test_a_bad_export_is_named(tmp_path, meta, words):
    with pytest.raises(RabbleError, match=words):
        load_aseprite(export(tmp_path, **meta))


def test_a_grid_with_margin_and_spacing(tmp_path):
    image = Image.new("RGBA", (2 * 2 + 4 * 8 + 3, 2 * 2 + 3 * 6 + 2), "red")
    for number, frame in enumerate(FRAMES):
        image.paste(Image.fromarray(frame), (2 + number % 4 * 9, 2 + number // 4 * 7))
    image.save(path := tmp_path / "grid.png")
    atlas = Atlas()
    names = atlas.load(load_sheet(path, (8, 6), margin=2, spacing=1))
    assert np.array_equal([atlas._picture(name).pixels for name in names], FRAMES)
    with pytest.raises(InvalidValueError, match=r"grid.png: frames of 8 x 6.* do not fill its 39 x 24"):
        load_sheet(path, (8, 6))


def test_a_folder_names_images_by_their_paths(tmp_path):
    export(tmp_path)
    (tmp_path / "props").mkdir()
    Image.fromarray(np.full((2, 2), 0x8000, np.uint16)).save(tmp_path / "props" / "cafe\u0301.PNG")
    (tmp_path / "._hero.png").write_text("what macOS leaves")
    (tmp_path / "settings.json").write_text("{}")
    atlas = Atlas()
    assert atlas.load(tmp_path)[11:] == ["hero/11", "props/café"]
    assert atlas._picture("props/café").pixels[0, 0].tolist() == [128, 128, 128, 255]
    Image.new("RGB", (2, 2)).save(tmp_path / "hero.bmp")
    with pytest.raises(InvalidValueError, match=r"hero.png and .*hero.bmp would both be named 'hero'"):
        atlas.load(tmp_path)


def png_ending_in(chunk, data):
    """Its checksums are right, so only decoding meets the chunk."""
    Image.new("RGB", (16, 16)).save(whole := io.BytesIO(), "PNG")
    PngImagePlugin.putchunk(late := io.BytesIO(), chunk, data)
    return whole.getvalue()[:-12] + late.getvalue() + whole.getvalue()[-12:]


@pytest.mark.parametrize(("chunk", "data"), [(b"gAMA", b"1"), (b"cHRM", b"12345"), (b"iCCP", b"")])
def test_a_bad_chunk_after_the_pixels_is_named_when_they_are_decoded(tmp_path, chunk, data):
    (tmp_path / "bad.png").write_bytes(png_ending_in(chunk, data))
    atlas = Atlas()
    atlas.load(tmp_path / "bad.png")
    with pytest.raises(InvalidValueError, match=r"bad.png: the image is damaged"):
        atlas._picture("bad")


def test_bad_files_are_named_where_they_are_loaded(tmp_path):
    export(tmp_path)
    good = (tmp_path / "hero.png").read_bytes()
    flipped = good[:60] + bytes([good[60] ^ 1]) + good[61:]
    for data in (flipped, b"text", *(good[:end] for end in range(0, len(good) - 12, 23))):
        (tmp_path / "bad.png").write_bytes(data)
        with pytest.raises(InvalidValueError, match=r"bad.png: .*damaged"):
            Atlas().load(tmp_path / "bad.png")
    Image.new("1", (4097, 1)).save(tmp_path / "wide.png")
    with pytest.raises(InvalidValueError, match=r"wide.png: the image is 4097 x 1"):
        Atlas().load(tmp_path / "wide.png")
    with pytest.raises(NotFoundError, match=r"wyde.png: .*Did you mean 'wide.png'"):
        Atlas().load(tmp_path / "wyde.png")
    (tmp_path / "DejaVuSans.ttf").write_text("not a font")
    with pytest.raises(InvalidValueError, match=r"DejaVuSans.ttf: this is damaged"):
        Atlas().load_font(tmp_path / "DejaVuSans.ttf")
