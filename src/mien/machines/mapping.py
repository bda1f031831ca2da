"""Which states, declarations and timers of a chart stand for those of an older one."""

from collections.abc import Sequence
from typing import NamedTuple

from mien.chart.chart import Chart
from mien.chart.configuration import Configuration
from mien.chart.graph import Key, Node, Slot
from mien.chart.machine import Start
from mien.machines.outline import Declared, Outline
from mien.machines.state import own_starts
from mien.machines.timers import match_timers


class Placement(NamedTuple):
    """What becomes of the entities that were in one set of states."""

    configuration: Configuration
    #: The old declaration whose component was live, for each child and type.
    was_live: dict[Key, int]
    #: False if some of the states are still there, but can no longer be active together.
    is_whole: bool
    is_unchanged: bool
    #: The machines that are in a final state.
    finished: list[str]
    #: The active steps whose numbers may now stand for other steps.
    moved: list[str]


class ChartMapping:
    """A mapping depends on the two charts alone, so one serves all their entities.

    States go by their paths. `added` are the machines that the old chart did not have.
    """

    def __init__(self, old: Outline, new: Chart, added: Sequence[Start] = ()) -> None:
        self.old, self.new = old, new
        self._parents = dict(old.states)
        self._today = today = Outline.of(new)
        #: By old path, for the states that are still there.
        self.states = {path: new.by_path[path] for path in self._parents if path in new.by_path}
        #: For every old state: itself, or else its nearest ancestor that is still there.
        self.nearest: dict[str | None, Node | None] = {}
        for path, parent in old.states:
            self.nearest[path] = self.states.get(path) or self.nearest.get(parent)
        #: By old declaration: several slots if it was split, and none if it is gone.
        self.slots = [self._slots_for(declared) for declared in old.declarations]
        #: The other way: several old declarations if they were merged.
        self.sources: dict[Slot, list[int]] = {slot: [] for slot in new.slots}
        for index, slots in enumerate(self.slots):
            for slot in slots:
                self.sources[slot].append(index)
        #: Each `(child, type)` that the old chart declares, and each that either chart does.
        old_keys = [(d.child, d.type) for d in old.declarations if d.type]
        self.old_keys, self.keys = set(old_keys), list(dict.fromkeys([*old_keys, *new.declared]))
        #: By old timer.
        self.timers = {a: new.timed[b] for a, b in match_timers(old.timers, today.timers).items()}
        self.starts = own_starts(new, added)
        self._first = [new.by_path[start.first] for start in added if start.first]
        self.has_same_states = old.states == today.states
        self._is_same = old == today
        self._placements: dict[tuple[str, ...], Placement] = {}

    def place(self, active: tuple[str, ...]) -> Placement:
        """Where entities in these old states go. Their leaves decide; initial states fill gaps."""
        if active not in self._placements:
            outer = {self._parents[path] for path in active}
            wanted = [node for path in active if path not in outer and (node := self.nearest[path])]
            configuration = self.new.completed([*wanted, *self._first])
            self._placements[active] = Placement(
                configuration,
                self._was_live(active),
                configuration.members.issuperset(wanted),
                self._is_same and active == tuple(node.path for node in configuration.active),
                [root.name for root in self.new.roots if configuration.has_finished(root)],
                [path for path in active if self._may_have_moved(path)],
            )
        return self._placements[active]

    def explain_moved(self, entity: int, placement: Placement) -> str:
        name = self.states[placement.moved[0]].name
        return (
            f"entity {entity} is in {placement.moved[0]}, but the steps of that sequence "
            "have changed, so the number may mean another step now. Give each step that "
            f"was there its old number as a name, as in step(..., name={name!r}), and "
            "each new one a new name."
        )

    def _may_have_moved(self, path: str) -> bool:
        if path not in self.old.steps or path not in self._today.steps:
            return False
        machine, with_hooks = self.states[path].machine, self.old.steps[path] is not None
        was, now = (each.steps_of(machine, with_hooks) for each in (self.old, self._today))
        has_one_step = len(was) == len(now) == 2  # the other state is the sequence's "done"
        return was != now and not has_one_step

    def _was_live(self, active: tuple[str, ...]) -> dict[Key, int]:
        """Of several declarations of one type, the last active one was live."""
        order = {path: place for place, path in enumerate(active)}
        found = sorted(
            (order[path], index, (declared.child, declared.type))
            for index, declared in enumerate(self.old.declarations)
            for path in declared.states
            if declared.type and path in order
        )
        return {key: index for _, index, key in found}

    def _slots_for(self, declared: Declared) -> list[Slot]:
        """The new slots of its child and type that share a state with it."""
        slots = self.new.declared.get((declared.child, declared.type), []) if declared.type else []
        return [slot for slot in slots if any(node.path in declared.homes for node in slot.nodes)]
