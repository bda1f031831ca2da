"""Who is due at which tick. An entity that waits costs nothing until then."""

from mien.runtime.agent import NEVER, Agent


class Calendar:
    """The clock visits every tick, so a dict does a heap's job, and can cancel at once too."""

    def __init__(self) -> None:
        self._due: dict[int, set[int]] = {}
        #: The first tick whose timers have yet to be looked at.
        self.earliest = 1

    def schedule(self, agent: Agent) -> None:
        """Set the agent's one alarm for the first of its timers."""
        due = NEVER
        for edge in agent.now.timers:
            if agent.clock[edge.due_cell] < due:
                due = agent.clock[edge.due_cell]
        if due < self.earliest:
            due = self.earliest
        if due != agent.alarm:
            if agent.alarm != NEVER:
                self.cancel(agent)
            if due != NEVER:
                agent.alarm = due
                if due in self._due:
                    self._due[due].add(agent.entity)
                else:
                    self._due[due] = {agent.entity}

    def cancel(self, agent: Agent) -> None:
        entities = self._due.get(agent.alarm)
        if entities is not None:
            entities.discard(agent.entity)
            if not entities:
                del self._due[agent.alarm]
        agent.alarm = NEVER

    def take(self, tick: int) -> list[int]:
        """Everyone due by now. An interrupted tick can have left some behind."""
        due = [e for at in range(self.earliest, tick + 1) for e in self._due.pop(at, ())]
        self.earliest = tick + 1
        return sorted(due)

    def restart(self, tick: int) -> None:
        self._due.clear()
        self.earliest = tick + 1
