"""Animations from files and sheets, with no window."""

import json
import struct
import zlib

import pytest
from PIL import Image

from animated import animated, exported, tag
from mien import MienError, World, dumps, loads
from mien.scene import Frames


def order(frames):
    return "".join(str(picture.box[0] // 16) for picture in frames.images)


@pytest.mark.parametrize("kind", ["gif", "png", "webp"])
def test_a_file_knows_its_length_and_a_delay_of_10_ms_or_less_lasts_100(tmp_path, kind):
    frames = Frames.read(animated(tmp_path / f"a.{kind}", (0, 10, 20, 250)))
    assert frames.durations == (0.1, 0.1, 0.02, 0.25) and frames.seconds == 0.47 and frames.loop


@pytest.mark.parametrize(
    ("kind", "noted", "plays"), [("gif", None, 1), ("gif", 2, 3), ("png", 2, 2), ("webp", 2, 2)]
)
def test_a_file_plays_as_often_as_in_a_browser(tmp_path, kind, noted, plays):
    frames = Frames.read(file := animated(tmp_path / f"a.{kind}", (100, 400), loop=noted))
    assert frames.seconds == plays / 2
    first, last = frames.images
    assert [frames.at(plays / 2 - 0.5), frames.at(plays / 2)] == [first, last]
    assert Frames.read(file, loop=True).at(50) == first


def test_an_endless_file_can_be_played_once(tmp_path):
    frames = Frames.read(animated(tmp_path / "a.gif"), loop=False)
    assert frames.at(frames.seconds) == frames.images[-1]


@pytest.mark.parametrize(("count", "side"), [(5001, 1), (3, 6000)])
def test_too_large_an_animation_is_refused_before_it_is_decoded(tmp_path, count, side):
    """These files have no pixels to decode."""
    frame = b"," + struct.pack("<4H", 0, 0, 1, 1) + b"\0\2\0"
    (tmp_path / "a.gif").write_bytes(
        b"GIF89a" + struct.pack("<2H3x", side, side) + frame * count + b";"
    )

    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    chunks = [
        b"IHDR" + struct.pack(">2I2B3x", side, side, 8, 6),
        b"acTL" + struct.pack(">2I", count, 0),
        b"fcTL" + struct.pack(">5I2H2x", 0, side, side, 0, 0, 1, 10),
        b"IDAT",
    ]
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    for name in "a.gif", "a.png":
        with pytest.raises(MienError, match=f"{count:,} frames of {side} by .* can have 5,000"):
            Frames.read(tmp_path / name)


@pytest.mark.parametrize("kind", ["gif", "png", "webp"])
def test_a_file_cut_short_plays_what_it_has_or_is_refused_by_name(tmp_path, kind):
    animated(file := tmp_path / f"a.{kind}")
    whole = file.read_bytes()
    for length in range(0, len(whole), 3):
        file.write_bytes(whole[:length])
        try:
            assert len(Frames.read(file).images) <= 3
        except MienError as error:
            assert file.name in str(error)


@pytest.mark.parametrize("form", [dict, list])
@pytest.mark.parametrize(
    ("direction", "more", "shown", "seconds"),
    [
        ("forward", {}, "123", 0.9),
        ("reverse", {}, "321", 0.9),
        ("pingpong", {}, "1232", 1.2),
        ("pingpong_reverse", {}, "3212", 1.2),
        ("forward", {"repeat": "2"}, "123", 1.8),
        ("pingpong", {"repeat": "1"}, "123", 0.9),
        ("pingpong", {"repeat": "2"}, "12321", 1.4),
        ("pingpong_reverse", {"repeat": "3"}, "3212321", 2.1),
    ],
)
def test_a_tag_has_its_direction_and_repeats(tmp_path, form, direction, more, shown, seconds):
    file = exported(tmp_path, tag("idle", 0, 0), tag("go", 1, 3, direction, **more), form=form)
    frames = Frames.read(file, "go")
    assert (order(frames), frames.seconds, frames.loop) == (shown, seconds, not more)


@pytest.mark.parametrize("image", ["C:\\Users\\art\\hero.png", "/home/art/hero.png", "../hero.png"])
def test_a_sheet_from_another_computer_finds_the_image_beside_it(tmp_path, image):
    file = exported(tmp_path, image=image)
    file.write_text(file.read_text(), "utf-8-sig")
    assert order(Frames.read(file)) == "0123"


def test_frames_go_by_the_numbers_in_their_names(tmp_path):
    file = exported(tmp_path, names=[f"hero {number}.aseprite" for number in (2, 0, 1, 3)])
    assert order(Frames.read(file)) == "1203"


@pytest.mark.parametrize(
    ("tags", "changes", "words"),
    [
        ([], {"rotated": True}, "rotated frames"),
        ([], {"names": [f"hero ({it}) {n}.ase" for it in "ab" for n in (0, 1)]}, "Split Layers"),
        ([tag("a", 0, 1)], {"names": [f"hero {n}.ase" for n in (0, 2, 3, 4)]}, "Ignore Empty"),
        ([tag("a", 0, 4)], {}, "'a' is from frame 0 to 4"),
        ([tag("a", 0, 1), tag("a", 2, 3)], {}, "a name of its own"),
        ([tag("a", 0, 1), tag("b", 2, 3)], {}, r"has the tags \['a', 'b'\]"),
        ([tag("a", 0, 1, "sideways")], {}, "sideways"),
        ([tag("a", 0, 3, "pingpong", repeat="9999")], {}, "over 5,000 frames"),
        ([], {"frame": {"x": 60, "y": 0, "w": 16, "h": 16}}, "outside hero.png"),
        ([], {"sourceSize": {"w": 9000, "h": 9000}}, "pixels in all"),
        ([], {"duration": None}, "duration"),
        ([], {"image": "gone.png"}, "missing: .*gone.png"),
    ],
)
def test_a_sheet_that_would_show_wrongly_is_refused(tmp_path, tags, changes, words):
    with pytest.raises(MienError, match=f"hero.json.*{words}"):
        Frames.read(exported(tmp_path, *tags, **changes))


@pytest.mark.parametrize("name", ["hero.aseprite", "HERO.ASE"])
def test_aseprites_own_file_is_refused_with_the_way_to_export_it(name):
    with pytest.raises(MienError, match="Export Sprite Sheet"):
        Frames.read(name)


def test_a_sheet_has_a_margin_and_spacing_and_a_count_goes_on_into_the_next_row(tmp_path):
    Image.new("RGB", (2 + 3 * 8 + 2 * 3, 2 + 2 * 4 + 3)).save(file := tmp_path / "a.png")
    frames = Frames.sheet(file, (8, 4), count=3, column=1, margin=1, spacing=3)
    assert frames.images == tuple(f"{file}#{at},8,4" for at in ("12,1", "23,1", "1,8"))
    with pytest.raises(MienError, match="2 rows of 3 cells"):
        Frames.sheet(file, (8, 4), count=6, column=1, margin=1, spacing=3)
    with pytest.raises(MienError, match="margin and spacing"):
        Frames.sheet(file, 8, spacing=-8)


@pytest.mark.parametrize(
    "options", [{"durations": [1]}, {"durations": [1, 0]}, {"repeat": 0}, {"repeat": 2}]
)
def test_times_that_cannot_be_played_are_refused(options):
    with pytest.raises(MienError, match=f"{next(iter(options))}="):
        Frames(["a.png", "b.png"], **options)


def test_frames_are_saved_and_a_save_without_their_durations_opens(tmp_path):
    world, read = World(), Frames.read(exported(tmp_path))
    first, second = world.spawn(read), world.spawn(Frames(["a.png", "b.png"], 4))
    save = json.loads(dumps(world))
    older = save["components"]["mien.Frames"][str(second)]
    del older["durations"], older["repeat"]
    loads(world := World(), json.dumps(save).encode())
    assert world.get(first, Frames) == read and world.get(second, Frames).seconds == 0.5
