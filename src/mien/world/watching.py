"""What is behind `World.watch`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mien.errors import MienError, add_note, name_of
from mien.store import Tracker
from mien.world.data.commands import CommandQueue
from mien.world.engine import Engine

Callback = Callable[[Any, Any], object]


def watch(
    engine: Engine, kind: type, added: Callback | None, removed: Callback | None
) -> Callable[[], None]:
    if not isinstance(kind, type):
        raise MienError(f"watch() takes a component's class, such as Health, not {kind!r:.80}.")
    given = [function for function in (added, removed) if function is not None]
    if not given or not all(map(callable, given)):
        raise MienError(
            f"watch({kind.__name__}) needs a function as added=, as removed=, or both. "
            "Each is called with the entity and the component."
        )
    engine.sync()
    store, queue = engine.store, engine.queue
    watcher = Watcher(queue, kind, added, removed)

    def stop() -> None:
        watcher.stopped = True
        store.unsubscribe(watcher)

    store.subscribe(watcher)
    try:
        if queue.busy:
            queue.notify()
        else:
            engine.finish_waiting()
    except BaseException:  # the caller is not going to get `stop`
        stop()
        raise
    return stop


class Watcher(Tracker):
    """Queues its calls, so that the game's functions never see a write that is half done."""

    def __init__(
        self, queue: CommandQueue, cls: type, added: Callback | None, removed: Callback | None
    ) -> None:
        super().__init__(cls)
        self._queue, self._added, self._removed = queue, added, removed
        #: Once it is stopped, calls that are already waiting are dropped too.
        self.stopped = False

    def added(self, entity: int, component: Any) -> None:
        if self._added:
            self._queue.notifications.append(partial(self._call, self._added, entity, component))

    def removed(self, entity: int, component: Any) -> None:
        if self._removed:
            self._queue.notifications.append(partial(self._call, self._removed, entity, component))

    def _call(self, function: Callback, entity: int, component: object) -> None:
        try:
            if not self.stopped:
                self._queue.watched_id = id(component)
                function(entity, component)
        except BaseException as error:
            name = type(component).__name__
            add_note(error, f"In {name_of(function)}, watching entity {entity}'s {name}.")
            raise
