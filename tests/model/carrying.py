"""One entity of the reference model, carried over to a new version of its machine."""

from dataclasses import replace

from model.charts import declarations
from model.matching import Unclear
from model.thing import Visit, entry_set


def carried(old, match):
    """A new thing. Its children are those of the old ones that are still declared."""
    names = {declared.child for declared in declarations(match.new)}
    new = replace(old, nodes=match.new, starts={}, data={}, visits={})
    new.children = {name: host for name, host in old.children.items() if name in names}
    new.bound = old.bound & names

    machines = [node for node in match.new if not node.parent]
    active = [node for machine in machines for node in _placed(match, machine, old.leaves())]
    new.ages = dict.fromkeys(active, 0) | _ages(match, old.ages, active)
    new.waits = _waits(match, {a: old.waits[a] for n in old.ages for a in n.arrows}, active)
    new.streaks = {
        match.arrows[arrow]: old.streaks[arrow]
        for arrow in old.arrows("condition")
        if arrow.held and arrow in old.streaks and arrow in match.arrows
        if match.arrows[arrow].held and match.arrows[arrow].source in active
    }
    waiting = {match.arrows[a]: event for a, event in old.buffered.items() if a in match.arrows}
    new.buffered = {a: event for a, event in waiting.items() if a.buffers and a.source in active}

    def value(n, declared, part):
        is_untouched = n == declared.n and declared not in old.starts
        return part.n if is_untouched else n

    for part in declarations(match.new):
        sources = match.sources(part)
        if starts := _agreed(old.starts.get(declared) for declared in sources):
            new.starts[part] = starts[0]
        holders = [declared for declared in sources if old.has_data(declared)]
        winners = [declared for declared in holders if declared in old.live().values()] or holders
        if (data := _agreed(value(old.data[d], d, part) for d in winners)) and new.keeps(part):
            new.data[part] = data[0]
    new.start_live_data()

    for state, visit in old.visits.items():
        if (state := match.states.get(state)) and new.returns(state):
            inside = _placed(match, state, [node for node in visit.states if not node.children])
            new.visits[state] = Visit(inside)
            if "resume" in new.returns(state):
                ages, fresh = _ages(match, visit.ages, inside), {}
                for part in declarations(match.new):
                    sources = [d for d in match.sources(part) if d in visit.fresh]
                    if data := _agreed(value(visit.fresh[d], d, part) for d in sources):
                        fresh[part] = data[0]
                new.visits[state] = Visit(inside, ages, _waits(match, visit.waits, ages), fresh)
    return new


def _placed(match, top, leaves):
    """`top` and the states inside it, given the old innermost states."""
    nearest = [
        next(match.states[node] for node in (leaf, *leaf.ancestors()) if node in match.states)
        for leaf in leaves
    ]
    entered = {top, *entry_set(top, nearest)}
    if any(not n.parallel and len(entered.intersection(n.children)) > 1 for n in entered):
        raise Unclear("states that were active together no longer can be")
    return [node for node in top.tree() if node in entered]


def _ages(match, ages, states):
    return {match.states[n]: age for n, age in ages.items() if match.states.get(n) in states}


def _waits(match, waits, states):
    """A running timer is due when it was, and a new one counts from the state's entry."""
    running = {
        match.arrows[arrow]: wait
        for arrow, wait in waits.items()
        if arrow in match.arrows and wait is not None and arrow.after is not None
    }
    arrows = [arrow for node in states for arrow in node.arrows]
    for arrow in arrows:
        arrow.asks_late |= arrow.asks and arrow not in running
    if any(old.asks_late and old.name != new.name for old, new in match.arrows.items()):
        raise Unclear("a timer's function may not have been asked yet")
    # A timer lasts at least one tick, which shows in a room that was parked as it was entered.
    new = {a: max(a.after, 1) if a.trigger == "timer" else a.after for a in arrows}
    return {arrow: running.get(arrow, new[arrow]) for arrow in arrows}


def _agreed(values):
    """A list of the one value that merged declarations have, or an empty one."""
    values = set(values)
    if len(values) > 1:
        raise Unclear("merged declarations differ, and none is live")
    return [*values - {None}]
