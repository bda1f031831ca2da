"""Trying a game's conditions, and then taking back whatever they did."""

from collections.abc import Iterator
from contextlib import contextmanager

from mien.codec import Undo, no_collection
from mien.runtime.commands import CommandQueue
from mien.world import Contents
from mien.world.engine import Engine


@contextmanager
def dry_run(engine: Engine) -> Iterator[None]:
    """A condition can get at any component, so this notes what every one of them holds."""
    core = engine.core
    with no_collection():
        queue, before, syncs = core.queue, Contents.of(core), core.store.syncs
        undo = Undo(core.store.all_components())
    core.queue = CommandQueue(is_dry_run=True)
    try:
        yield
    finally:
        core.queue = queue
        core.random.setstate(before.random)
        with no_collection():
            has_changed_set = undo.apply()
        was_written = core.store.sync() or core.store.syncs != syncs  # straight to esper
        if was_written:
            core.store.replace_all(sorted(before.entities), before.columns, before.next_id)
        if was_written or has_changed_set:
            engine.reorder_sets()
