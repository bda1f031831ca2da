"""The order in which things happen: within a tick, and within a call between ticks."""

import weakref
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from time import perf_counter
from typing import Any

from mien.codec import reorder_sets
from mien.errors import MienError, first_of
from mien.machines import Charts, StateTable
from mien.runtime.commands import Command, Work, nothing
from mien.runtime.conditions import Conditions
from mien.runtime.core import Core
from mien.runtime.keeping import park
from mien.runtime.overtaken import Overtaken
from mien.runtime.triggers import finish, fire_timers, force, pass_through
from mien.store import Patch, switch_to
from mien.world.attaching import detach
from mien.world.contents import Contents
from mien.world.despawning import despawn, forget_all, reconcile
from mien.world.listener import Listener
from mien.world.migration import SaveSchema
from mien.world.requirements import Requirements
from mien.world.systems import System


class Engine:
    def __init__(self, core: Core, schema: SaveSchema) -> None:
        self.core, self.schema = core, schema
        self.systems: list[System] = []
        self.conditions = Conditions(core)
        self.listeners: list[Listener] = []
        #: Seconds that each system took at its last run, while something is looking.
        self.costs: dict[System, float] | None = None
        self._requirements = Requirements()
        #: Whether something like Ctrl-C has cut a tick short, and whether it may have cut a write.
        self.interrupted = self._torn = False
        #: Whether a recording is being played, which alone then says when sets are put in order.
        self.replaying = False
        #: The esper world that a system has switched to, which takes effect after the tick.
        self._next_world: str | None = None
        # The handle outlives a discarded World, so it must not lead to the game's functions.
        queue = weakref.ref(core.queue)
        core.store.handle.is_busy = lambda: bool(getattr(queue(), "busy", False))
        core.store.on_cleared = partial(forget_all, core)

    def submit(self, waiting: deque[Command], work: Work, entity: int, detail: Any = None) -> None:
        """Do some work now, with all that it causes, or queue it if something is running."""
        core = self.core
        queue = core.queue
        if not core.store.is_current():
            return core.store.visit(self.submit, waiting, work, entity, detail)
        if queue.busy:
            waiting.append((work, entity, detail, queue.cause))
            return
        try:
            queue.busy = True
            core.version += 1
            try:
                work(core, entity, detail)
            except Exception as error:
                queue.errors.append(error)
            if (
                queue.cause
                or queue.notifications
                or queue.pending_despawns
                or queue.pending_parks
                or queue.writes
                or queue.passing
                or queue.internal_events
            ):
                self.settle()
        except BaseException as error:
            self._note_interruption(error)
            raise
        finally:
            queue.busy = False
        if queue.errors or queue.after_tick:
            self._finish()

    def settle(self) -> None:
        """Work through all that the last command caused, most urgent first."""
        core = self.core
        queue = core.queue
        while True:
            core.version += 1
            try:
                if queue.notifications:
                    queue.notify()
                elif queue.pending_despawns:
                    despawn(core, queue.pending_despawns.popleft(), regardless=True)
                elif queue.passing and not queue.writes:
                    entity, paths, queue.cause = queue.passing.popleft()
                    if not isinstance(paths, str):
                        pass_through(core, entity, paths)
                    elif finish(core, entity, paths):
                        detach(core, entity, paths, regardless=True)
                elif waiting := queue.writes or queue.internal_events:
                    work, entity, detail, queue.cause = waiting.popleft()
                    work(core, entity, detail)
                elif queue.pending_parks:
                    park(core, queue.pending_parks.popleft())
                else:
                    break
            except Exception as error:
                queue.errors.append(error)
        if queue.cause is not None:
            queue.end_chain()

    def sync(self) -> None:
        """Catch up with direct esper writes, so that the store's indexes can be trusted."""
        core = self.core
        while core.store.sync() and not core.queue.is_dry_run:
            reconcile(core)
            if not core.queue.busy:
                self.work_off()

    def work_off(self) -> None:
        """Between ticks, do whatever is queued."""
        self.submit(self.core.queue.writes, nothing, 0)

    def require_idle(self, doing: str) -> None:
        if self.core.queue.busy:
            raise MienError(
                f"Cannot {doing} in the middle of a tick or a transition, when the world is half "
                "changed. Pass a function that does it to world.after_tick()."
            )

    def require_whole(self, doing: str) -> None:
        """For whatever reads the whole world: no tick may be under way, or have been cut short."""
        self.require_idle(doing)
        if self.interrupted:
            step = "" if self._torn else "Step it once more, or "
            raise MienError(
                f"Cannot {doing}: a tick was interrupted, and left the world half changed. "
                + f"{step}load a save or restore a snapshot.".capitalize()
            )
        self.sync()
        self._check_sharing()

    def _check_sharing(self) -> None:
        core = self.core
        if core.sharing.suspects:
            self.conditions.refresh()  # these two let go of mien's own references to them
            core.rooms.pack_loose(core.random)
            core.sharing.check(core.store.pairs)

    def reorder_sets(self, types: Iterable[type] | None = None, as_recorded: bool = False) -> None:
        """Give the world's sets the order that they would have if it were loaded now.

        `types` are those whose components may hold any, if that is known.
        """
        if self.replaying and not as_recorded:
            return
        store = self.core.store
        columns = store.columns()[1] if types is None else {cls: store.column(cls) for cls in types}
        if replaced := reorder_sets(columns):
            for cls, entity in replaced:
                store.change(entity, Patch((), (cls,)), [columns[cls][entity]])
            self.work_off()
        self.core.store.reorder()
        for listener in tuple(self.listeners):
            listener.after_reorder()

    def load(self, contents: Contents) -> None:
        """Become a save or a snapshot."""
        try:
            self._install(contents, restoring=True)
        finally:  # an error from a watcher comes when the world has changed
            for listener in tuple(self.listeners):
                listener.after_load()

    def reload(self, charts: Charts, contents: Contents, restoring: bool = False) -> None:
        """Take on new versions of machines, and contents that have followed them."""
        for listener in tuple(self.listeners):
            listener.before_reload()
        self.core.charts, self.schema.registry = charts, None
        try:
            self._install(contents, restoring)
        finally:
            for listener in tuple(self.listeners):
                listener.after_reload()

    def _install(self, contents: Contents, restoring: bool) -> None:
        core = self.core
        self.interrupted = self._torn = True  # should Ctrl-C come in the middle of this
        core.queue.clear()
        core.reserved.clear()
        core.sharing.suspects.clear()
        core.tick, core.resources = contents.tick, contents.resources
        core.resource_types = contents.resource_types | self.schema.resource_types
        core.random.setstate(contents.random)
        if restoring:  # watchers hear that all went, even a frozen object that is coming back
            core.store.replace_all([], {}, 1)
        core.states = StateTable(contents.states.values(), contents.tick)
        core.rooms = contents.rooms
        core.queue.passing.extend((entity, name, None) for entity, name in contents.finished)
        for edit in contents.edits:
            edit.apply()
        core.store.replace_all(sorted(contents.entities), contents.columns, contents.next_id)
        self.conditions.reset()
        self.interrupted = self._torn = False
        try:
            core.queue.restoring = restoring
            self.work_off()
        finally:
            core.queue.restoring = False

    def step(self, ticks: int) -> None:
        try:
            for _ in range(ticks):
                self._reclaim()
                self._tick()
        finally:
            if name := self._next_world:
                self._next_world = None
                switch_to(name)

    def _reclaim(self) -> None:
        if not self.core.store.is_current():
            self._next_world = self.core.store.handle.reclaim() or self._next_world
            self.core.store.visit(bool)  # which notices `esper.clear_database`

    def _tick(self) -> None:
        core, queue = self.core, self.core.queue
        if self._torn:
            self.require_whole("step")
        self._requirements.check(core.store, self.systems)
        for listener in tuple(self.listeners):
            listener.before_tick()
        if core.rooms.loose:
            core.rooms.pack_loose(core.random)
        before = core.tick
        try:
            queue.busy = queue.ticking = self.interrupted = True
            if self._run_systems():
                core.tick += 1
                self._change_states()
            else:
                self._deliver_external_events()
            core.store.clear_dead()
            try:
                core.just_entered.clear()
                self._check_sharing()
            except MienError as error:
                queue.errors.append(error)
            self.interrupted = False
        except BaseException as error:
            self._note_interruption(error)
            raise
        finally:
            queue.busy = queue.ticking = False
            queue.events = queue.internal_events
            core.just_entered.clear()
        if self.listeners or queue.errors or queue.after_tick:
            self._finish(ticked=core.tick > before)

    def _note_interruption(self, error: BaseException) -> None:
        """An error gets a note as it leaves one of the game's functions, and those never run in
        the middle of a write. So with a note, the next step can finish what is left.
        """
        self.interrupted = True
        self._torn = self._torn or not hasattr(error, "__notes__")

    def _run_systems(self) -> bool:
        """False if one raised. The tick then does not count, but its calls so far are honoured."""
        core, queue = self.core, self.core.queue
        queue.events, completed = queue.external_events, True
        for system in self.systems:
            self._catch_up()
            started = perf_counter() if self.costs is not None else 0.0
            try:
                system.run(core)
            except (Exception, SystemExit) as error:  # so that a game can save on its way out
                queue.errors.append(error)
                completed = False
                break
            if self.costs is not None:
                self.costs[system] = perf_counter() - started
        self._catch_up()
        queue.events = queue.internal_events
        return completed

    def _catch_up(self) -> None:
        self._reclaim()
        self.settle()
        while self.core.store.sync():
            reconcile(self.core)
            self.settle()

    def _change_states(self) -> None:
        self.conditions.refresh()
        self._deliver_external_events()
        self.conditions.scan(self.settle)
        self.settle()
        self._fire_timers()

    def _deliver_external_events(self) -> None:
        queue = self.core.queue
        if not queue.external_events:
            return
        overtaken = Overtaken(self.core, (e for w, e, _, _ in queue.external_events if w is force))
        while queue.external_events:
            work, entity, detail, _ = command = queue.external_events.popleft()
            if work is force and overtaken.would_undo_event(entity, detail):
                continue
            queue.internal_events.append(command)
            self.settle()
            if work is force:
                overtaken.look_again(entity)

    def _fire_timers(self) -> None:
        core = self.core
        for entity in core.states.timers.due_by(core.tick):
            try:
                while fire_timers(core, entity):
                    self.settle()
            except Exception as error:
                core.queue.errors.append(error)
                self.settle()

    def _finish(self, ticked: bool = False) -> None:
        """Run the `after_tick` functions, and raise the first error. One error stops nothing else.

        Both lists are taken out of the queue first, as a function may load or step this world.
        """
        queue = self.core.queue
        errors, queue.errors = queue.errors, []
        calls: list[Callable[[], object]] = [each.after_tick for each in self.listeners if ticked]
        while queue.after_tick:
            calls += self.note_outside_write, queue.after_tick.popleft(), self.note_outside_write
        calls += [each.at_rest for each in self.listeners if ticked]
        for call in calls:
            try:
                call()
            except Exception as error:
                errors.append(error)
        if errors:
            raise first_of(errors)

    def outside_listeners(self) -> tuple[Listener, ...]:
        """Those to tell of a call. One from a system or hook is no news: playback makes it too."""
        return () if self.core.queue.busy else tuple(self.listeners)

    def note_outside_write(self) -> None:
        for listener in tuple(self.listeners):
            listener.after_outside_write()
