"""Carrying out a world's commands in order, and replacing all that it holds.

The methods that other packages call are described in `inner.py`.
"""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from mien.chart.signature import Signature
from mien.codec import Copier, Sets, reorder_sets
from mien.entity import Entity
from mien.errors import first_of
from mien.machines import Charts, StateTable
from mien.store import Patch, Store
from mien.world.data import commands
from mien.world.data.choices import Choice
from mien.world.data.commands import Command, CommandQueue
from mien.world.data.contents import Contents
from mien.world.data.options import SaveSchema
from mien.world.data.world_data import WorldData
from mien.world.operations.attaching import attach, detach
from mien.world.operations.choosing import judge, own_player
from mien.world.operations.conditions import Conditions
from mien.world.operations.despawning import delete, despawn, forget_all, reconcile
from mien.world.operations.edits import add, remove, replace_each
from mien.world.operations.spawning import spawn
from mien.world.operations.triggers import deliver, finish, force, pass_through
from mien.world.schedule import Schedule
from mien.world.systems import System
from mien.world.transitions.calls import arguments
from mien.world.transitions.keeping import park

T = TypeVar("T")


class Engine(WorldData):
    def __init__(
        self, world: Callable[[], Any], store: Store, charts: Charts, schema: SaveSchema, seed: Any
    ) -> None:
        super().__init__(world, store, charts, schema, seed)
        self.conditions = Conditions(self, self.settle)
        self.schedule = Schedule(self)
        store.subscribe(self.conditions)
        store.on_cleared = partial(forget_all, self)
        # The handle is held in a global. A strong reference from it could reach the World, through
        # a waiting command, and the World would never be freed.
        queue = weakref.ref(self.queue)
        store.handle.is_busy = lambda: bool(getattr(queue(), "busy", False))

    # Commands.

    def submit(self, command: Command) -> None:
        """Carry out a command now, with all that it causes, or queue it if the queue is busy."""
        queue = self.queue
        if not self.store.is_current():
            return self.store.visit(self.submit, command)
        if queue.busy:
            return queue.put(command)
        if self.match:
            self.require_free(f"change entity {command.entity}")
        if self.listeners:
            for listener in tuple(self.listeners):
                listener.before_command(command)
        self._settle_between_ticks(command)
        if self.listeners:
            for listener in tuple(self.listeners):
                listener.after_command()
        if queue.errors or queue.after_tick:
            self.come_to_rest()

    def finish_waiting(self) -> None:
        """Carry out whatever is in the queue, unless that is under way already."""
        if not self.store.is_current():
            return self.store.visit(self.finish_waiting)
        if not self.queue.busy:
            self._settle_between_ticks()
            if self.queue.errors or self.queue.after_tick:
                self.come_to_rest()

    def _settle_between_ticks(self, first: Command | None = None) -> None:
        try:
            self.queue.busy = True
            self.phase += 1
            self.settle(first)
        except BaseException:
            self.interrupted = True
            raise
        finally:
            self.queue.busy = False

    def run(self, command: Command) -> None:
        entity = command.entity
        if type(command) is commands.Send:  # by far the commonest, and `match` is slow
            return deliver(self, entity, command.event)
        match command:
            case commands.Spawn():
                spawn(self, command)
            case commands.Despawn():
                self.queue.despawning.discard(entity)
                despawn(self, entity)
            case commands.Add():
                add(self, entity, command.component)
            case commands.ReplaceEach():
                replace_each(self, command.components)
            case commands.Remove():
                remove(self, entity, command.kind, command.had)
            case commands.ChangeState():
                force(self, entity, command.goal)
            case commands.PassThrough():
                pass_through(self, entity, command.paths)
            case commands.Finish():
                if finish(self, entity, command.path):
                    detach(self, entity, command.path, regardless=True)
            case commands.Attach():
                attach(self, entity, command.start)
            case commands.Detach():
                detach(self, entity, command.machine)
            case commands.Forget():
                delete(self, entity)

    def settle(self, first: Command | None = None) -> None:
        """Work through all that is waiting, most urgent first."""
        queue = self.queue
        while True:
            self.version += 1
            try:
                if first is not None:
                    command, first = first, None
                    self.run(command)
                elif queue.notifications:
                    queue.notify()
                elif queue.pending_despawns:
                    despawn(self, queue.pending_despawns.popleft(), regardless=True)
                elif waiting := queue.writes or queue.follow_ups or queue.internal_events:
                    command, queue.cause = waiting.popleft()
                    self.run(command)
                elif queue.pending_parks:
                    park(self, queue.pending_parks.popleft())
                else:
                    break
            except Exception as error:
                queue.errors.append(error)
        if queue.cause is not None:
            queue.end_chain()

    def come_to_rest(self, ticked: bool = False) -> None:
        """Run the `after_tick` functions, and raise the first error. One error stops nothing else.

        Both lists are taken out of the queue first, as a function may load or step this world.
        """
        queue = self.queue
        errors, queue.errors = queue.errors, []
        listeners = self.listeners if ticked else []
        calls: list[Callable[[], object]] = [each.after_tick for each in listeners]
        while queue.after_tick:
            calls += self.note_outside_write, queue.after_tick.popleft(), self.note_outside_write
        calls += [each.at_rest for each in listeners]
        for call in calls:
            try:
                call()
            except Exception as error:
                errors.append(error)
        if errors:
            raise first_of(errors)

    def note_outside_write(self) -> None:
        for listener in tuple(self.listeners):
            listener.after_outside_write()

    def sync(self) -> None:
        """Catch up with direct esper writes, so that the store's indexes can be trusted."""
        while self.store.sync():
            reconcile(self)
            self.finish_waiting()

    @property
    def systems(self) -> list[System]:
        return self.schedule.systems

    def arguments(self, function: Signature, entity: int) -> list[Any]:
        return arguments(self, function, entity, None)

    def own_player(self, entity: Entity) -> int | None:
        return own_player(self, entity)

    def judge(self, choice: Choice) -> object:
        return judge(self, choice)

    # The whole world.

    def prepare_to_read(self, doing: str) -> None:
        self.require_intact(doing)
        self.sync()
        self.check_sharing()

    def check_sharing(self) -> None:
        if self.sharing.suspects:
            # The check counts references, so first drop those that rows and loose groups hold.
            self.conditions.refresh()
            self.rooms.pack_loose(self.random)
            self.sharing.check(self.store.pairs, self.states)

    def dry_run(self, work: Callable[[], T]) -> T:
        before, queue = self.contents(), self.queue
        checksum = before.quick_checksum()
        copier = Copier({id(self.random): self.random}, is_lenient=True)
        before.columns = copier.columns(before.columns)
        self.queue = CommandQueue()  # whose commands are never carried out
        self.queue.busy = True
        self.version += 1
        self.phase += 1
        try:
            return self.store.visit(work)
        finally:
            self.queue = queue
            if self.contents().quick_checksum() != checksum:
                self.require_idle("take back what a condition wrote")
                self.install(before, restoring=True)
                self.reorder_sets()

    def reorder_sets(self, sets: Sets | None = None, as_recorded: bool = False) -> None:
        if self.replaying and not as_recorded:
            return
        if sets is None or sets.needs_search:
            columns = self.store.columns()
            for cls, entity in reorder_sets(columns):
                self.store.change(entity, Patch((), (cls,)), [columns[cls][entity]])
            self.finish_waiting()
        else:
            sets.reorder()
        self.store.reorder()
        for listener in tuple(self.listeners):
            listener.after_reorder()

    def load(self, contents: Contents) -> None:
        self.require_free("load, restore or rewind")
        is_rollback = self.match and self.match.is_resimulating and not self.match.has_deferred
        try:
            self.install(contents, restoring=True)
        finally:  # a watcher may raise, but the world has changed all the same
            if not is_rollback:
                for listener in tuple(self.listeners):
                    listener.after_load()

    def reload(self, charts: Charts, contents: Contents, restoring: bool = False) -> None:
        self.require_free("reload a machine")
        for listener in tuple(self.listeners):
            listener.before_reload()
        self.charts, self.schema.registry = charts, None
        try:
            self.install(contents, restoring)
        finally:
            for listener in tuple(self.listeners):
                listener.after_reload()

    def install(self, contents: Contents, restoring: bool) -> None:
        queue = self.queue
        self.interrupted = True  # should Ctrl-C come in the middle of this
        queue.clear()
        self.reserved.clear()
        self.sharing.suspects.clear()
        self.tick, self.resources = contents.tick, contents.resources
        self.paused_steps = contents.paused_steps
        self.resource_types = contents.resource_types | self.schema.resource_types
        self.random.setstate(contents.random)
        if restoring:  # watchers see every component removed, even one that comes straight back
            self.store.empty_trackers()
        self.states = StateTable(contents.states.values(), contents.tick)
        self.rooms = contents.rooms
        queue.follow_ups += ((commands.Finish(*ended), None) for ended in contents.finished)
        for edit in contents.edits:
            edit.apply()
        self.store.replace_all(sorted(contents.entities), contents.columns, contents.next_id)
        self.conditions.reset()
        self.interrupted = False
        try:
            queue.restoring = restoring
            self.finish_waiting()
        finally:
            queue.restoring = False
