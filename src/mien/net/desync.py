"""Leaving the evidence when players' worlds come to differ, and refusing what would cause that."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import mkdtemp

from mien.codec import layout_of, unrepeatable_sets
from mien.errors import MienError
from mien.history import Recorder
from mien.net.endings import NetError
from mien.net.rollback import Tick
from mien.saves import save
from mien.world import Snapshot, World


class Desync(NetError):
    """Two players' worlds differ after a tick whose inputs are all known."""

    #: `world.steps` when they were first seen to differ.
    tick: int
    #: This player's world at that tick.
    save: Path
    #: How it got there from the last tick that matched.
    replay: Path


def desync(world: World, ticks: Sequence[Tick], player: int, other: int) -> Desync:
    """`ticks` are from the last that matched to the first that did not."""
    first, last = ticks[0].after, ticks[-1].after
    assert first and last
    tick = last.steps
    folder = Path(mkdtemp(prefix="mien-desync-"))
    save_path = folder / f"player{player}.json"
    replay_path = folder / f"player{player}.replay"
    world.restore(first)
    with Recorder(world, replay_path, checkpoint=world.dt) as recorder:
        for inputs, after, was_edited in ticks[1:]:
            recorder.after_true_ticks([inputs], after, was_edited)
        world.restore(last)
    save(world, save_path)
    error = Desync(
        f"Player {other}'s world differs from this one at tick {tick}. Some state may be outside "
        "the world: mien.testing.assert_rolls_back finds that. To find the field, load both "
        "players' saves and call mien.difference, or play one's replay on the other's computer. "
        f"This player's are in {folder}."
    )
    error.tick, error.save, error.replay = tick, save_path, replay_path
    return error


def refuse_sets_of_text(snapshot: Snapshot) -> None:
    if not snapshot.may_have_sets:  # which spares a match the unpacking of its whole world
        return
    columns = snapshot.contents(Random()).columns
    if not unrepeatable_sets(each for column in columns.values() for each in column.values()):
        return
    for kind, column in columns.items():
        for entity, component in column.items():
            if unrepeatable_sets([component]):
                fields = layout_of(kind).attributes(component).items()
                field = next((f".{name}" for name, it in fields if unrepeatable_sets([it])), "")
                raise MienError(
                    f"Entity {entity}'s {kind.__name__}{field} has a set of text, enums or "
                    "objects, whose order differs between computers. For netplay, use a list or "
                    "a dict."
                )
