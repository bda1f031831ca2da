"""Everything that can be wrong with a machine, found in one go."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, permutations

from mien.chart.chart import Chart
from mien.chart.choice import no_history, resolve_targets
from mien.chart.definition import Definition, Template, descendants, functions_of
from mien.chart.events import Change, Done
from mien.chart.graph import Edge, Node
from mien.chart.plan import entry_below
from mien.chart.signature import Signature, by_name
from mien.chart.state import Function, Return, State, Transition, state_of
from mien.codec import Packer, Refusal
from mien.errors import MienError, log, report, suggest

#: In place of a template that was refused, so that the search for other problems can go on.
_STAND_IN = Template(Packer(int), b"")


def define(root: State, transitions: tuple[Transition, ...]) -> Definition:
    """The machine's checked parts, or one error that lists every problem."""
    states, problems = _states(root)
    definition = Definition(root, transitions, {}, {})
    misplaced = [problem for state in (root, *states) for problem in _initial_problems(state)]
    times_listed = sum(len(state.children) for state in (root, *states))
    is_tree = bool(states) and times_listed == len(states)
    problems += misplaced
    for state in states:
        problems += _add_templates(state, definition)
    sound = []
    for transition in transitions:
        found = list(_transition_problems(transition, states))
        problems += found
        if not found:
            sound.append(transition)
    definition = definition._replace(
        transitions=tuple(t for t in transitions if isinstance(t, Transition))
    )
    problems += _add_signatures(states, definition)
    if is_tree and not misplaced:
        readable = [
            t for t in sound if all(id(f) in definition.signatures for f in functions_of(t))
        ]
        chart = Chart([definition._replace(transitions=tuple(readable))], rate=60)
        problems += [problem for edge in chart.edges for problem in _edge_problems(edge, chart)]
        problems += _untriggered_cycle(chart)
    if problems:
        raise report(f"Cannot build machine {root.name!r}", problems)
    return definition


def warn_if_stuck(chart: Chart) -> None:
    """An `ANY` for each room looks right, but the first of them keeps the others from firing.

    It is no error, since the game may move it with `change_state`, or start it elsewhere.
    """
    start = chart.completed(())
    if any(edge.targets for edge in start.edges):
        return
    for edge in (edge for edge in start.by_priority if edge.is_any):
        if (state := start.blocker(edge)) and state is not (target := edge.targets[0].node):
            return log.warning(
                f"Machine {edge.source.name!r} starts in {state.name!r}, and nothing leads out of "
                f"it: `{edge.transition}` cannot leave the target of an earlier ANY. "
                f"To go to and fro, write each way, as in {state.name}.to({target.name})."
            )


def _states(root: State) -> tuple[dict[State, None], list[str]]:
    states: dict[State, None] = {}
    names: Counter[str] = Counter()
    pending = list(reversed(root.children))
    while pending:
        state = pending.pop()
        names[state.name] += 1
        if state not in states:
            states[state] = None
            pending += reversed(state.children)
    problems = [
        f"duplicate state name {name!r}: names are unique in a machine, so list each state once "
        "and rename any other."
        for name, count in names.items()
        if count > 1
    ]
    if not states:
        problems.append("it has no states. Give it at least one.")
    return states, problems


def _initial_problems(state: State) -> Iterator[str]:
    if state.initial is not None and state.initial not in descendants(state):
        yield (
            f"the initial state of {state.name!r} is {state.initial!r}, which is not inside it. "
            "Pass one of its descendants."
        )


def _add_templates(state: State, definition: Definition) -> Iterator[str]:
    kinds = Counter((d.child, type(d.component)) for d in state.declarations)
    for (_, cls), count in kinds.items():
        if count > 1:
            yield f"state {state.name!r} declares {cls.__name__} twice. An entity holds one."
    for declaration in state.declarations:
        if id(declaration.component) not in definition.templates:
            try:
                packer = Packer(type(declaration.component))
                template = Template(packer, packer.pack(declaration.component, deep=True))
                definition.templates[id(declaration.component)] = template
            except Refusal as refusal:
                definition.templates[id(declaration.component)] = _STAND_IN
                yield str(refusal.explain("park", f" of state {state.name!r}")).replace("\n", " ")


def _add_signatures(states: dict[State, None], definition: Definition) -> Iterator[str]:
    declared = [type(d.component) for state in states for d in state.declarations]
    known = by_name([*declared, *(e for t in definition.transitions for e in t.events)])
    uses: list[tuple[str, Function | None]] = [
        (f"a hook of {s.name!r}", hook) for s in states for hook in (s.on_enter, s.on_exit)
    ]
    uses += [(str(t), function) for t in definition.transitions for function in functions_of(t)]
    for place, function in uses:
        if function is not None and id(function) not in definition.signatures:
            try:
                definition.signatures[id(function)] = Signature(function, known)
            except MienError as error:
                yield f"{place}: {error}"


def _transition_problems(transition: Transition, states: dict[State, None]) -> Iterator[str]:
    if not isinstance(transition, Transition):
        yield f"{transition!r} is not a transition. Make one with a.to(b)."
        return
    ends = [transition.source] if transition.source else []
    for target in transition.targets:
        ends.append(state_of(target))
        while isinstance(target, Return) and target.default:
            inner = state_of(target.default)
            if inner not in descendants(target.state):
                yield f"{transition}: the default {inner.name!r} is outside {target.state.name!r}."
            target = target.default
    for end in ends:
        if end not in states:
            names = [state.name for state in states]
            hint = (
                " Its namesake here is another object."
                if end.name in names
                else suggest(end.name, names)
            )
            yield (
                f"{transition}: {end.name!r} is not a state of this machine.{hint} "
                "List it in states= or children=."
            )
    polled = transition.conditions and not transition.event
    for method, value in (("held", transition.hold), ("every", transition.period)):
        if value is not None and not polled:
            yield f"{transition}: .{method}() goes with .when(), and without .on()."
    if transition.buffers and (not transition.event or transition.delay is None):
        yield f"{transition}: .buffered() goes with both .on() and .after()."
    if transition.source is None:
        if not (transition.event or transition.conditions) and transition.delay is None:
            yield f"{transition} has no trigger. Add .on(), .when() or .after()."
        if transition.reenters:
            yield f"{transition} is skipped while its target is active. To restart a, use a.to(a)."


def _can_finish(node: Node) -> bool:
    if node.parallel and node.children:
        return all(child.state.final or _can_finish(child) for child in node.children)
    return any(child.state.final for child in node.children)


def _ending_problems(edge: Edge) -> Iterator[str]:
    source, transition = edge.source, edge.transition
    if source.state.final and source.parent and not source.parent.parent:
        yield (
            f"{transition}: {source.name!r} is final and at the top level, so entering it detaches "
            "the machine. Take away final=True, or put the states in a parent and use .on(Done)."
        )
    if Done in transition.events and edge.is_any:
        yield f"{transition}: Done goes only to the state that has finished. Start from that state."
    elif Done in transition.events and not _can_finish(source):
        where = "each of its regions" if source.parallel else "it"
        yield f"{transition}: {source.name!r} can never finish. Give {where} a final child."


def _edge_problems(edge: Edge, chart: Chart) -> Iterator[str]:
    yield from _ending_problems(edge)
    for function in (*edge.conditions, edge.delay):
        if isinstance(function, Signature) and any(Change in p.types for p in function.parameters):
            yield (
                f"{edge.transition}: only a hook or a `do` function gets the Change, "
                f"not {function.name}."
            )
    for outer, inner in permutations(edge.targets, 2):
        if outer.returns and outer.node.contains(inner.node):
            yield (
                f"{edge.transition}: {inner.node.name!r} is inside {outer.node.name!r}, whose "
                "history may lead elsewhere. Several targets go in different parallel regions."
            )
            return
    for a, b in combinations([target.node for target in edge.targets], 2):
        if not can_coexist(a, b):
            yield (
                f"{edge.transition}: {a.name!r} and {b.name!r} cannot be active together. "
                "Several targets go in different parallel regions."
            )
            return
    if not edge.targets:
        return
    for action in edge.actions:
        for parameter in action.parameters:
            event_fits = parameter.takes_any(edge.transition.events)
            if len(parameter.types) == 1 and not parameter.optional and not event_fits:
                (cls,) = parameter.types
                holders = [n for slot in chart.declared.get((None, cls), ()) for n in slot.nodes]
                if _parks_all(edge, holders, chart):
                    yield (
                        f"{edge.transition}: the `do` function {action.name} asks for "
                        f"{cls.__name__}, which this transition parks before `do` functions run. "
                        "Use an exit hook, or declare the same object in the target too."
                    )


def can_coexist(a: Node, b: Node) -> bool:
    common = next((node for node in a.lineage() if node is b or node.contains(b)), None)
    return common is None or common in (a, b) or common.parallel


def _parks_all(edge: Edge, holders: list[Node], chart: Chart) -> bool:
    """Whether the source can hold a component that no state after the transition does."""
    if not any(can_coexist(holder, edge.source) for holder in holders):
        return False
    if edge.is_any or edge.returns:
        return not any(all(can_coexist(h, t.node) for t in edge.targets) for h in holders)
    move = resolve_targets(edge, chart.empty, no_history)
    assert move.domain
    entered = set(entry_below(move.domain, move.targets))
    return not any(
        holder in entered if move.domain.contains(holder) else can_coexist(holder, move.domain)
        for holder in holders
    )


def _untriggered_cycle(chart: Chart) -> Iterator[str]:
    leads_to: dict[Node, list[Node]] = {}
    for edge in chart.edges:
        if edge.is_untriggered and edge.source not in leads_to:
            move = resolve_targets(edge, chart.empty, no_history)
            assert move.domain
            # Where history leads is not known yet: the chain limit covers that.
            unknown = [target.node for target in edge.targets if target.returns]
            leads_to[edge.source] = [
                node
                for node in entry_below(move.domain, move.targets)
                if not any(outer.contains(node) for outer in unknown)
            ]
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError as error:
        cycle = " -> ".join(node.name for node in reversed(error.args[1]))
        yield f"{cycle} is a cycle of untriggered transitions. Give one .on(), .when() or .after()."
