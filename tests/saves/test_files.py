import errno
import json
import os
import subprocess
import sys

import pytest

import mien
from mien import MienError, World, dumps, load, loads, save
from saves import game


def test_save_is_indented_json_that_names_things(tmp_path):
    save(world := game.in_play(), path := tmp_path / "new" / "folder" / "save.json")
    assert path.read_bytes() == dumps(world) and os.listdir(path.parent) == ["save.json"]
    document = json.loads(path.read_text("utf-8"))
    assert (document["format"], document["version"]) == ("mien", 4)
    assert document["components"]["Score"] == {"1": {"points": 2}}
    assert '\n "tick": 36,\n' in path.read_text("utf-8")


@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_full_disk_leaves_the_old_save_whole(tmp_path, monkeypatch, failing):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "save").write_bytes(b"old")
    monkeypatch.setattr(os, failing, full)
    with pytest.raises(MienError, match=r"Cannot save to .*No space left"):
        save(World(), path)
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == ["save"]


def test_process_that_dies_while_saving_leaves_the_old_save_whole(tmp_path):
    (path := tmp_path / "save").write_bytes(b"old")
    code = "import mien, os, sys; os.fsync = os._exit; mien.save(mien.World(), sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", code, path]).returncode > 2
    assert path.read_bytes() == b"old"


def test_world_that_cannot_be_saved_leaves_the_old_save_whole(tmp_path):
    (path := tmp_path / "save").write_bytes(b"old")
    world = World(types=[game.Bag])
    world.spawn(game.Bag(print))
    with pytest.raises(MienError, match="a function"):
        save(world, path)
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(os.name != "posix", reason="links and modes are POSIX's")
def test_saving_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    save(world := World(), link)
    assert link.is_symlink() and real.read_bytes() == dumps(world)
    assert real.stat().st_mode & 0o777 == 0o600


def test_missing_file_is_both_a_mien_error_and_file_not_found(tmp_path):
    with pytest.raises(MienError, match="nowhere") as caught:
        load(World(), tmp_path / "nowhere")
    assert isinstance(caught.value, FileNotFoundError)


def test_error_about_a_files_contents_names_the_file(tmp_path):
    (path := tmp_path / "notes.txt").write_text("milk, eggs")
    with pytest.raises(MienError, match=r"notes\.txt: .*not a mien save"):
        load(World(), path)


def test_mixed_up_arguments_are_explained(tmp_path):
    world = World()
    for call, arguments, hint in [
        (save, (tmp_path, world), "World first"),
        (save, (world, None), "file's path"),
        (save, (world, tmp_path), "Cannot save to"),
        (load, (world, dumps(world)), "file's path"),
        (load, (world, tmp_path), "Cannot load"),
        (loads, (world, tmp_path), r"For a file, load\(\)"),
    ]:
        with pytest.raises(MienError, match=hint):
            call(*arguments)


EDITORS = {
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "no last newline": bytes.rstrip,
    "as text with a BOM": lambda data: "\ufeff" + data.decode(),
    "tabs and escapes": lambda data: json.dumps(json.loads(data), indent="\t").encode(),
    "one line": lambda data: json.dumps(json.loads(data), separators=",:").encode(),
}


@pytest.mark.parametrize("editor", EDITORS)
def test_save_that_an_editor_has_saved_again_loads(editor):
    data = dumps(game.in_play())
    loads(world := game.empty(), EDITORS[editor](data))
    assert dumps(world) == data


def test_save_with_its_keys_sorted_has_the_same_future():
    world, other = game.in_play(), game.empty()
    world.despawn(5)  # its dicts would be sorted too
    loads(other, json.dumps(json.loads(dumps(world)), sort_keys=True))
    world.step(100), other.step(100)
    assert dumps(other) == dumps(world)


def test_note_can_be_read_with_no_world_and_is_no_part_of_the_game(tmp_path):
    world, path = mien.World(), tmp_path / "slot"
    mien.save(world, path, 'Hall, "3" ☆')
    mien.load(other := mien.World(), path)
    assert mien.read_note(path) == 'Hall, "3" ☆' and mien.dumps(other) == mien.dumps(world)
    path.write_text("{ torn")
    with pytest.raises(mien.MienError, match="slot: This save is damaged"):
        mien.read_note(path)
    with pytest.raises(mien.MienError, match="note is text"):
        mien.save(world, path, 3)


def held_open(*arguments, **options):
    """What Windows says while another program has the file open."""
    raise PermissionError(errno.EACCES, "Access is denied")


def test_save_waits_for_a_program_that_has_its_file_open_for_a_moment(tmp_path, monkeypatch):
    (path := tmp_path / "save").write_bytes(b"old")
    attempts = iter([held_open] * 5 + [os.replace])
    monkeypatch.setattr(os, "replace", lambda *paths: next(attempts)(*paths))
    save(world := World(), path)
    assert path.read_bytes() == dumps(world) and os.listdir(tmp_path) == ["save"]


def test_files_that_stay_open_leave_the_old_save_whole(tmp_path, monkeypatch):
    (path := tmp_path / "save").write_bytes(b"old")
    with monkeypatch.context() as patch, pytest.raises(MienError, match="Access is denied"):
        patch.setattr(os, "replace", held_open)
        patch.setattr(os, "unlink", held_open)
        save(World(), path)
    assert path.read_bytes() == b"old"
    save(World(), path)
    assert os.listdir(tmp_path) == ["save"]


@pytest.mark.skipif(os.name != "posix", reason="only POSIX needs the locks")
@pytest.mark.parametrize("other", ["has finished", "is clearing leftovers"])
def test_a_save_succeeds_while_another_copy_saves_in_the_same_folder(tmp_path, monkeypatch, other):
    """The other comes between this one's making its temporary file and locking it."""
    fcntl = pytest.importorskip("fcntl")
    real = fcntl.flock

    def flock(*arguments):
        monkeypatch.setattr(fcntl, "flock", real)
        (temporary,) = tmp_path.iterdir()
        if other == "has finished":
            save(World(), tmp_path / "theirs")
            return real(*arguments)
        with temporary.open("rb") as file:
            real(file, fcntl.LOCK_EX)
            monkeypatch.setattr(os, "fsync", lambda _: temporary.unlink(missing_ok=True))
            return real(*arguments)

    monkeypatch.setattr(fcntl, "flock", flock)
    save(world := World(), tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == dumps(world) and not list(tmp_path.glob(".*"))
