"""One tick: the systems, the clock, and then the changes of state. docs/world.md has the order."""

import gc
from collections.abc import Container, Iterable
from time import perf_counter

from mien.chart.graph import Goal
from mien.errors import MienError, log
from mien.machines import MachineState
from mien.store import switch_to
from mien.world.data.commands import Cause, ChangeState, Command, Despawn, Send, SendAll
from mien.world.data.input import Input
from mien.world.data.pause import GameOver, Pause
from mien.world.engine import Engine
from mien.world.operations.choosing import take_choices
from mien.world.operations.despawning import reconcile
from mien.world.operations.triggers import fire_timers
from mien.world.transitions.calls import due


def step(engine: Engine, ticks: int) -> None:
    """If a system switches to another esper world, that takes effect after the last tick."""
    handle = engine.store.handle
    try:
        for _ in range(ticks):
            engine.store.reclaim()
            _tick(engine)
    finally:
        name, handle.switched_to = handle.switched_to, None
        if name:
            switch_to(name)


def _tick(engine: Engine) -> None:
    queue = engine.queue
    engine.require_intact("step a world")
    engine.schedule.check()
    for listener in tuple(engine.listeners):
        listener.before_tick()
    if engine.rooms.loose:
        engine.rooms.pack_loose(engine.random)
    # A tick makes many objects that do not outlast it. They would set off the cycle collector again
    # and again, so it waits until they have gone.
    was_collecting = gc.isenabled()
    try:
        gc.disable()
        queue.busy = queue.ticking = engine.interrupted = True
        _begin(engine)
        if not (ticked := run_systems(engine)):
            deliver_external_events(engine)
        elif engine.is_paused:
            _end_paused_step(engine)
        else:
            if _has_pause(engine):  # a system has spawned or attached it
                for holder, machines in _pausing_machines(engine).items():
                    engine.states.put(engine.states[holder].before_pause(machines, engine.tick))
            engine.tick += 1
            engine.conditions.refresh()
            deliver_external_events(engine)
            engine.conditions.scan()
            engine.settle()
            fire_due_timers(engine, engine.states.timers.due_by(engine.tick))
        engine.store.clear_dead()
        engine.just_entered.clear()  # before `check_sharing` refreshes the conditions
        try:
            engine.check_sharing()
        except MienError as error:
            queue.errors.append(error)
        engine.interrupted = False
    finally:
        queue.busy = queue.ticking = queue.in_systems = engine.is_paused = False
        engine.just_entered.clear()
        if was_collecting:
            gc.enable()
    if engine.listeners or queue.errors or queue.after_tick:
        engine.come_to_rest(ticked)


def _begin(engine: Engine) -> None:
    """Take the presses of menus. The step is a paused one if a Pause is live before or after."""
    engine.queue.in_systems = True
    _catch_up(engine)
    engine.is_paused = _has_pause(engine)
    if (shared := engine.resource(Input)) and (shared.choices or shared.has_tapped):
        engine.queue.in_systems = False
        try:
            if engine.undo_guesses:
                engine.undo_guesses()
            take_choices(engine, shared, engine.settle)
        except Exception as error:  # as from the property that has a menu's rows
            engine.queue.errors.append(error)
        _catch_up(engine)
        engine.is_paused |= _has_pause(engine)


def _has_pause(engine: Engine) -> bool:
    return engine.has_any(Pause, GameOver) and bool(engine.pauses())


def _pausing_machines(engine: Engine) -> dict[int, set[str]]:
    """By entity, the machines that hold a live Pause."""
    found: dict[int, set[str]] = {}
    for entity, machine in engine.pauses():
        if machine:
            found.setdefault(entity, set()).add(machine)
    return found


def _end_paused_step(engine: Engine) -> None:
    """Time passes only for the machines that hold a Pause."""
    engine.paused_steps += 1
    going = _pausing_machines(engine)
    for holder, machines in going.items():
        _advance_timers(engine, holder, machines)
    deliver_external_events(engine)
    for holder, machines in going.items():
        engine.conditions.scan_paused(holder, machines)
    engine.settle()
    for holder, machines in going.items():
        fire_due_timers(engine, [holder], machines)
    for keys in engine.column(Input).values():  # or the press that closes a bag would also jump
        keys.waiting = {}


def _advance_timers(engine: Engine, entity: int, machines: Container[str]) -> None:
    """A delay that an edit has added is asked for now, or it would miss these steps."""
    for edge in engine.states[entity].configuration.delayed:
        if edge.source.machine in machines:
            try:
                due(engine, entity, edge)
            except Exception as error:
                engine.queue.errors.append(error)
    engine.states.put(engine.states[entity].after_paused_step(machines, engine.tick))


def run_systems(engine: Engine) -> bool:
    """False if one raised. The tick then does not count, but its calls so far take effect."""
    queue, completed = engine.queue, True
    queue.in_systems = True
    if engine.costs:
        engine.costs.clear()
    place: tuple[int, ...] = ()
    kinds, is_paused = engine.store.kinds(), engine.is_paused
    for system in engine.schedule.systems:
        # If one has been put in before the last to run, that one comes round again.
        if system.place <= place:
            continue
        place = system.place
        if system.kinds and kinds.isdisjoint(system.kinds):
            continue
        if not (system.runs_in_pauses if is_paused else system.runs_in_ticks):
            continue
        started = perf_counter() if engine.costs is not None else 0.0
        engine.phase += 1
        try:
            system.run(engine)
        except (Exception, SystemExit) as error:  # so that a game can save on its way out
            queue.errors.append(error)
            completed = False
        if engine.costs is not None:
            engine.costs[system.label] = perf_counter() - started
        _catch_up(engine)
        if not completed:
            break
    queue.in_systems = False
    return completed


def _catch_up(engine: Engine) -> None:
    """Carry out what has been asked for. Hooks run, in a phase of their own."""
    engine.phase += 1
    engine.store.reclaim()
    engine.settle()
    while engine.store.sync():
        reconcile(engine)
        engine.settle()


def deliver_external_events(engine: Engine) -> None:
    queue = engine.queue
    if not queue.external_events:
        return
    if engine.undo_guesses:
        engine.undo_guesses()
    forced = [it.entity for it, _ in queue.external_events if isinstance(it, ChangeState)]
    stale = _StaleChanges(engine, forced)
    while queue.external_events:
        command, _ = waiting = queue.external_events.popleft()
        if isinstance(command, ChangeState) and stale.would_undo(command.entity, command.goal):
            continue
        if isinstance(command, SendAll):
            _deliver_together(engine, command)
        else:
            queue.internal_events.append(waiting)
        engine.settle()
        if isinstance(command, ChangeState):
            stale.note_forced(command.entity)


def _deliver_together(engine: Engine, command: SendAll) -> None:
    """Writes are not held back, or the second of two coins would add to a stale score."""
    queue, gone = engine.queue, set()
    held = queue.held = list[tuple[Command, Cause | None]]()
    try:
        for entity, event in command.events:
            if entity not in gone:
                count = len(held)
                engine.settle(Send(entity, event))
                if len(held) > count and Despawn(entity) in [call for call, _ in held[count:]]:
                    gone.add(entity)  # or a coin would go to both players
    finally:
        queue.held = None
    for waiting in held:
        (queue.writes if isinstance(waiting[0], Despawn) else queue.internal_events).append(waiting)


def fire_due_timers(
    engine: Engine, entities: Iterable[int], machines: Container[str] | None = None
) -> None:
    for entity in entities:
        try:
            if engine.undo_guesses:
                engine.undo_guesses()
            while fire_timers(engine, entity, machines):
                engine.settle()
        except Exception as error:
            engine.queue.errors.append(error)
            engine.settle()


class _StaleChanges:
    """Drops a system's `change_state` if an event has changed that region since the system looked.

    A guard whose attack ends in the tick that kills it must stay dead.
    """

    def __init__(self, engine: Engine, entities: list[int]) -> None:
        """`entities` are those with a `change_state` waiting. No event has been delivered yet."""
        self._engine = engine
        self._before: dict[int, MachineState | None] = {}
        #: In a pause, the paths of the states that this step had entered by then.
        self._new_before: dict[int, set[str]] = {}
        for entity in entities:
            self.note_forced(entity)
        #: The paths of the states that events have entered.
        self._entered: dict[int, set[str]] = {}

    def would_undo(self, entity: int, goal: Goal) -> bool:
        before, now = self._before[entity], self._engine.states.get(entity)
        if before is None or now is None:
            return False
        entered, active = self._entered.setdefault(entity, set()), now.configuration.active
        if now is not before:
            was = before.record().since
            entered.update(node.path for node in active if was.get(node.path) != now.since(node))
            if self._engine.is_paused:  # a state that is entered again may keep its tick
                new = self._engine.just_entered.get(entity, set()) - self._new_before[entity]
                entered.update(node.path for node in active if node.path in new)
        target = now.chart.by_path.get(goal[0][0])
        if target is None or target in active:
            return False
        left = filter(now.configuration.anchor(target).contains, active)
        if entered.isdisjoint(node.path for node in left):
            return False
        log.debug(
            f"tick {self._engine.tick}: entity {entity} does not change to {target}: "
            "an event has changed its state since the system asked"
        )
        return True

    def note_forced(self, entity: int) -> None:
        """A `change_state` has run. The states that it entered must not count as an event's."""
        self._before[entity] = self._engine.states.get(entity)
        self._new_before[entity] = set(self._engine.just_entered.get(entity, ()))
