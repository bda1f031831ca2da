"""The order in which things happen: within a tick, and within a call between ticks."""

from collections import deque
from logging import DEBUG
from time import perf_counter
from typing import Any

from mien.errors import MienError
from mien.runtime.agenda import Job, Work
from mien.runtime.agent import NEVER, Agent
from mien.runtime.changes import log
from mien.runtime.conditions import Conditions
from mien.runtime.core import Core
from mien.runtime.deaths import despawn, reconcile
from mien.runtime.ownership import index_children, reindex_owners
from mien.runtime.systems import System
from mien.runtime.triggers import pass_through, ring

#: The worlds that are in the middle of a tick: a system of one may be stepping the next.
_ticking: list[Core] = []


def return_to_caller() -> None:
    """A processor that has stepped another world goes on in its own."""
    if _ticking:
        _ticking[-1].store.activate()


class Engine:
    def __init__(self, core: Core) -> None:
        self.core = core
        self.systems: list[System] = []
        self.conditions = Conditions(core)
        #: Seconds that each system took at its last run, while something is looking.
        self.costs: dict[System, float] | None = None
        self._foreign_writes = 0

    def submit(self, queue: deque[Job], job: Work, entity: int, detail: Any = None) -> None:
        """Do a job now, with all that it causes, or queue it if something is running."""
        core = self.core
        agenda = core.agenda
        if core.busy:
            queue.append((job, entity, detail, agenda.cause))
            return
        core.logging = log.isEnabledFor(DEBUG)
        core.busy = True
        try:
            try:
                job(core, entity, detail)
            except Exception as error:
                agenda.fail(error)
            if agenda.cause or agenda.writes or agenda.doomed or agenda.caused:
                self.settle()
        finally:
            core.busy = False
        if agenda.error or agenda.after_tick:
            self._finish()

    def settle(self) -> None:
        """Work through all that the last job caused, most urgent first."""
        core = self.core
        agenda = core.agenda
        while agenda.doomed or agenda.writes or agenda.passing or agenda.caused:
            try:
                if agenda.doomed:
                    despawn(core, agenda.doomed.popleft(), regardless=True)
                elif agenda.passing and not agenda.writes:
                    agent, states, agenda.cause = agenda.passing.popleft()
                    pass_through(core, agent, states)
                else:
                    job, entity, detail, agenda.cause = (agenda.writes or agenda.caused).popleft()
                    job(core, entity, detail)
            except Exception as error:
                agenda.fail(error)
        if agenda.cause is not None:
            agenda.end_chain()

    def sync(self) -> None:
        """Catch up with direct esper writes, so that query rows can be trusted."""
        store = self.core.store
        store.sync()
        if store.foreign_writes != self._foreign_writes:
            self._foreign_writes = store.foreign_writes
            reconcile(self.core)
            if not self.core.busy:
                self.work_off()
                store.sync()

    def work_off(self) -> None:
        """Between ticks, do whatever is queued."""
        self.submit(self.core.agenda.writes, lambda *nothing: None, 0)

    def require_idle(self, doing: str) -> None:
        if self.core.busy:
            raise MienError(
                f"Cannot {doing} in the middle of a tick or a transition, when the world is half "
                "changed. Pass a function that does it to world.after_tick()."
            )

    def install(self, agents: dict[int, Agent]) -> None:
        """Take on other agents, as after a load, and rebuild all that is derived from them."""
        core = self.core
        core.agents, core.dirty, core.guests = agents, set(agents), {}
        self.conditions.restart()
        core.calendar.restart(core.tick)
        for agent in agents.values():
            agent.alarm = NEVER
            if agent.now.timers:
                core.calendar.schedule(agent)
            if agent.children:
                index_children(core, agent)
        core.agenda.doomed.clear()
        reindex_owners(core)
        self._foreign_writes = core.store.foreign_writes

    def step(self) -> None:
        core = self.core
        for tap in tuple(core.taps):
            tap.before_tick()
        core.logging = log.isEnabledFor(DEBUG)
        core.busy = core.ticking = True
        before = core.tick
        _ticking.append(core)
        try:
            if self._run_systems():
                core.tick += 1
                self._change_states()
            else:
                self._deliver_inbox()
        finally:
            _ticking.pop()
            core.busy = core.ticking = False
            core.agenda.outbox = core.agenda.caused
            core.newcomers.clear()
        if core.tick > before:
            for tap in tuple(core.taps):
                try:
                    tap.after_tick()
                except Exception as error:
                    core.agenda.fail(error)
        self._finish()

    def _run_systems(self) -> bool:
        """False if one raised. The tick then does not count, but its calls so far are honoured."""
        core = self.core
        core.agenda.outbox = core.agenda.inbox
        try:
            for system in self.systems:
                self._catch_up()
                started = perf_counter() if self.costs is not None else 0.0
                system.run(core)
                if self.costs is not None:
                    self.costs[system] = perf_counter() - started
        except Exception as error:
            core.agenda.fail(error)
            return False
        finally:
            self._catch_up()
            core.agenda.outbox = core.agenda.caused
        return True

    def _catch_up(self) -> None:
        self.settle()
        self.sync()
        while self.core.agenda.writes or self.core.agenda.doomed:
            self.settle()
            self.sync()

    def _change_states(self) -> None:
        self.conditions.refresh()
        self._deliver_inbox()
        self.conditions.scan(self.settle)
        self.settle()
        self._ring_timers()

    def _deliver_inbox(self) -> None:
        agenda = self.core.agenda
        while agenda.inbox:
            agenda.caused.append(agenda.inbox.popleft())
            self.settle()

    def _ring_timers(self) -> None:
        core = self.core
        due = core.calendar.take(core.tick)
        try:
            for entity in due:
                agent = core.agents.get(entity)
                try:
                    while agent and agent.alarm != NEVER and ring(core, agent):
                        self.settle()
                except Exception as error:
                    core.agenda.fail(error)
                    self.settle()
        finally:  # also after a KeyboardInterrupt, or the rest would never wake
            for entity in due:
                if (agent := core.agents.get(entity)) and agent.alarm <= core.tick:
                    core.calendar.schedule(agent)

    def _finish(self) -> None:
        agenda = self.core.agenda
        error_so_far = agenda.take_error()
        try:
            while agenda.after_tick:
                agenda.after_tick.popleft()()
                for tap in tuple(self.core.taps):
                    tap.after_outside_write()
        finally:
            if error_so_far:
                raise error_so_far
