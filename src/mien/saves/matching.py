"""Which of today's states, declarations and transitions a save's stand for."""

from collections.abc import Callable, Sequence
from typing import Any

from mien.chart.chart import Chart
from mien.chart.configuration import Configuration
from mien.chart.graph import Edge, Node, Slot
from mien.errors import suggest
from mien.saves.format import Behaviour, SavedDeclaration, SavedState, SavedTransition
from mien.saves.renames import Renames


class Matching:
    """Problems are noted only for what holds data: an unused state may vanish freely."""

    def __init__(
        self, saved: Behaviour, machines: dict[str, str | None], chart: Chart, names: Renames
    ) -> None:
        """`machines` has each saved machine's name today, or None if it was removed."""
        self.saved, self.chart, self._names = saved, chart, names
        self._machines = machines
        self._paths = {state.name: self._path(state.name) for state in saved.states}
        self._parents = {state.name: state.parent for state in saved.states}
        self._old_nodes = {chart.by_path.get(path or "") for path in self._paths.values()}
        self._occupied = {state.name for state in saved.states if state.since}
        self._unknown: set[str] = set()
        #: Whether some state is now inside another than it was.
        self.rearranged = any(map(self._has_moved, saved.states))
        self.types = [
            names.component_type(d.type) if self._may_hold(d) else None for d in saved.declarations
        ]
        self.slots = self._match_declarations()
        self.edges = self._match_transitions()

    def node(self, saved: str) -> Node | None:
        """None if it was removed, or is unknown and so noted."""
        if saved not in self._paths:
            self._names.mismatch(f"the save uses a state {saved!r} that it does not list.")
            return None
        path = self._paths[saved]
        if path is not None and path not in self.chart.by_path and saved not in self._unknown:
            self._unknown.add(saved)
            self._names.mismatch(
                f"there is no state {path!r}.{suggest(path, self.chart.by_path)} "
                f"Declare {saved!r} as renamed or removed."
            )
        return self.chart.by_path.get(path or "")

    def is_removed(self, saved: str) -> bool:
        return self._paths.get(saved, "") is None

    def configuration(self, active: Sequence[str], entity: int, first: list[Node]) -> Configuration:
        """The saved states, with the gaps that new and removed ones leave filled in."""
        nodes = [node for name in active if (node := self.node(name))]
        if self.rearranged:  # the innermost states decide, and what was around them may be left
            outer = {self._parents[name] for name in active if self.node(name)}
            nodes = [node for name in active if name not in outer and (node := self.node(name))]
        now = self.chart.completed([*nodes, *first])
        gaps = (now.members - set(nodes)) & self._old_nodes
        if not now.members.issuperset(nodes) or (gaps and len(nodes) == len(active)):
            self._names.mismatch(
                f"entity {entity} is in {', '.join(active[:20])}, which is not a possible "
                "combination of states."
            )
        return now

    def _has_moved(self, state: SavedState) -> bool:
        node = self.chart.by_path.get(self._paths[state.name] or "")
        parent = self._paths.get(state.parent or "")
        return bool(node and node.parent and parent and node.parent.path != parent)

    def _path(self, saved: str) -> str | None:
        owners = [m for m in self._machines if saved == m or saved.startswith(f"{m}.")]
        if not owners:
            return saved
        old = max(owners, key=len)
        new = self._machines[old]
        if new is None or saved == old:
            return new
        paths = self.chart.by_path
        name = self._names.follow(
            saved[len(old) + 1 :], lambda n: f"{new}.{n}" in paths, [new, old]
        )
        return None if name is None else f"{new}.{name}"

    def _may_hold(self, declaration: SavedDeclaration) -> bool:
        stored = declaration.parked or declaration.starting or declaration.interrupted
        return bool(stored) or not self._occupied.isdisjoint(declaration.states)

    def _match_declarations(self) -> list[list[Slot]]:
        """For each, the slots that it may feed: several, if a shared one has been split."""
        found: list[list[Slot]] = []
        for declaration, cls in zip(self.saved.declarations, self.types):
            kept = [s for s in declaration.states if not self._is_dropped(s, declaration)]
            paths = {self._paths.get(name) for name in kept}
            slots = self.chart.declared.get((declaration.child, cls), ()) if cls else ()
            found.append([s for s in slots if any(node.path in paths for node in s.nodes)])
        claimed = {slot for slots in found for slot in slots}
        old = {
            (self._names.known_type(declaration.type), self._paths.get(name))
            for declaration in self.saved.declarations
            for name in declaration.states
        }
        for declaration, cls, slots in zip(self.saved.declarations, self.types, found):
            gone = all(map(self.is_removed, declaration.states))
            dropped = any(self._is_dropped(state, declaration) for state in declaration.states)
            if slots or not cls or gone or dropped:
                continue
            if not all(self.node(s) or self.is_removed(s) for s in declaration.states):
                continue  # the state's own mismatch says it all
            spare = [
                slot
                for slot in self.chart.declared.get((declaration.child, cls), ())
                if slot not in claimed and old.isdisjoint((cls, n.path) for n in slot.nodes)
            ]
            if len(spare) == 1:  # it has moved to another state
                slots += spare
                claimed.update(spare)
            else:
                state, name = declaration.states[0], declaration.type
                self._names.mismatch(
                    f"{state} no longer declares {name}, which the save has data for. "
                    f"Declare '{state}.{name}' as removed."
                )
        return found

    def _is_dropped(self, state: str, declaration: SavedDeclaration) -> bool:
        return self._names.is_removed(f"{state}.{declaration.type}")

    def _match_transitions(self) -> list[Edge | None]:
        """By source, and then by as much of the targets and trigger as still agrees."""
        saved = self.saved.transitions
        found: list[Edge | None] = [None] * len(saved)
        by_source: dict[str | None, list[int]] = {}
        for index, transition in enumerate(saved):
            if not self._names.is_removed(_label(transition)):
                by_source.setdefault(self._paths.get(transition.source), []).append(index)
        for path, indexes in by_source.items():
            source = self.chart.by_path.get(path or "")
            if source is None:
                continue
            edges = [e for e in source.edges if e.delay is not None or e.hold is not None]
            likenesses: list[Callable[[Any, str], object]] = [
                lambda targets, trigger: (targets, trigger),
                lambda targets, trigger: (targets, trigger.split()[:1]),
                lambda targets, trigger: trigger,
            ]
            for likeness in likenesses:
                for index in indexes:
                    if found[index] is None:
                        old = likeness(self._targets(saved[index]), saved[index].trigger)
                        alike = [e for e in edges if likeness(*_describe(e)) == old]
                        if len(alike) == 1 or (alike and likeness is likenesses[0]):
                            found[index] = alike[0]
                            edges.remove(alike[0])
            for index in indexes:
                if found[index] is None:
                    self._note_lost(saved[index])
        return found

    def _targets(self, transition: SavedTransition) -> set[str | None]:
        return {self._paths.get(name) for name in transition.targets}

    def _note_lost(self, transition: SavedTransition) -> None:
        tables: list[Any] = [transition.due, transition.held, *transition.interrupted.values()]
        running = any(ticks is not None for table in tables for ticks in table.values())
        if running and not any(map(self.is_removed, transition.targets)):
            self._names.mismatch(
                f"the save has a timer for a transition ({transition.trigger}) that is gone. "
                f"Declare {_label(transition)!r} as removed."
            )


def _label(transition: SavedTransition) -> str:
    return f"{transition.source} -> {', '.join(transition.targets)}"


def _describe(edge: Edge) -> tuple[set[str], str]:
    return {target.node.path for target in edge.targets}, edge.transition.trigger
