"""A small file cannot take much memory, and a killed game leaves no pile of files."""

import gzip
import json
import os
import subprocess
import sys
import tracemalloc

import pytest

from mien import MienError, Replay, World, dumps, load, save
from mien.files import load_machine

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and symbolic links")


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def refused(work, match):
    def attempt():
        with pytest.raises(MienError, match=match):
            work()

    return peak_megabytes(attempt)


def replay_with(path, *parts):
    start = json.dumps({"load": json.loads(dumps(World()))}).encode()
    with gzip.open(path, "wb", compresslevel=6) as file:
        file.writelines([b'{"format":"mien-replay","version":1}\n', start, b"\n", *parts])
    return lambda: Replay(World(), path).play()


@pytest.mark.parametrize("unit", [b"[],", b"{},", b"1e9,"])
def test_replay_that_unpacks_to_far_more_than_its_size_is_refused(unit, tmp_path):
    play = replay_with(tmp_path / "bomb", b'{"input":[[', unit * 14_000_000, b"[]],[]]}\n")
    assert refused(play, "values, the limit for its size") < 100


def test_replay_of_empty_entries_is_refused_at_the_first(tmp_path):
    assert refused(replay_with(tmp_path / "bomb", b'{"step":0}\n' * 100_000), "empty entry") < 10


DOTTED = {
    "key": "a." * 30_000 + "a = 1",
    "quoted": '"=" . ' * 30_000 + "a = 1",
    "header": "[" + "a." * 30_000 + "a]",
    "inline": "x = {" + "a." * 30_000 + "a = 1}",
    "many": "".join(f"k{n}." + "a." * 900 + "a = 1\n" for n in range(500)),
}


@pytest.mark.parametrize("name", DOTTED)
def test_machine_file_with_endless_dotted_keys_is_refused(name, tmp_path):
    (tmp_path / "m.toml").write_text(DOTTED[name])
    assert refused(lambda: load_machine(tmp_path / "m.toml", []), "dotted parts") < 20


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_text_and_comments_are_no_keys(quote, tmp_path):
    dots = "." * 30_000
    (tmp_path / "m.toml").write_text(f"# it's {dots}\nname = {quote}{dots}{quote}\n[states.a]")
    assert load_machine(tmp_path / "m.toml", []).name == dots


def test_small_save_loads_in_little_memory(tmp_path):
    save(world := World(), tmp_path / "save")
    assert peak_megabytes(lambda: load(world, tmp_path / "save")) < 5


STOPS_WHILE_SAVING = """
import os, sys, mien
def fsync(handle):
    if sys.argv[2] == "die":
        os.kill(os.getpid(), 9)
    print(flush=True)
    sys.stdin.read()
os.fsync = fsync
mien.save(mien.World(), sys.argv[1])
"""


@posix_only
def test_killed_saves_leave_at_most_one_file_and_the_next_save_clears_that(tmp_path):
    (tmp_path / ".mien-notes.tmp").write_text("the player's own")
    for _ in range(3):
        subprocess.run([sys.executable, "-c", STOPS_WHILE_SAVING, tmp_path / "save", "die"])
        assert len(os.listdir(tmp_path)) == 2
    save(World(), tmp_path / "save")
    assert sorted(os.listdir(tmp_path)) == [".mien-notes.tmp", "save"]


@posix_only
def test_save_that_another_game_is_still_writing_is_left_alone(tmp_path):
    command = [sys.executable, "-c", STOPS_WHILE_SAVING, tmp_path / "theirs", "wait"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        save(World(), tmp_path / "mine")
        other.communicate()
    assert other.returncode == 0 and sorted(os.listdir(tmp_path)) == ["mine", "theirs"]


@posix_only
def test_link_that_leads_to_itself_is_a_readable_error(tmp_path):
    os.symlink(tmp_path / "loop", tmp_path / "loop")
    with pytest.raises(MienError, match="Cannot save to"):
        save(World(), tmp_path / "loop")
    assert os.listdir(tmp_path) == ["loop"]
