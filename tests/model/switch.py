"""The rules that mien does not keep yet are tried only if `ALL_RULES` is on."""

from model.charts import declarations
from model.matching import targets, trigger, untimed

ALL_RULES = False


def is_held_back(change):
    """Whether a reload or a load needs one of those rules."""
    departures = _in_a_reload if change.is_reload else _in_a_load
    return not ALL_RULES and (any(departures(change)) or _resumes_a_late_timer(change))


def _in_a_reload(change):
    """Each is true if mien departs from a rule here, or may."""
    # What goes runs its exit hooks.
    yield any(node.hooked for e in change.gone for node in change.before.things[e].ages)
    for entity, match in change.matchings.items():
        old, new = change.before.things[entity], change.after.things.get(entity)
        # A visit keeps its timers and data when nothing resumes it any more.
        for state, visit in old.visits.items():
            yield new and visit.ages and "resume" not in new.returns(match.states.get(state))
        # The outermost states decide.
        yield _has_moved_states(match)
        # Transitions match by all but their times, in order, and in no other way.
        olds, news = _by_name(match.old), _by_name(match.new)
        pairs = {old: news[name] for name, old in olds.items() if name in news}
        yield match.arrows != {o: n for o, n in pairs.items() if o.is_timed and n.is_timed}
        # A declaration moves if it is the only one of its type, even from removed states.
        for declared, parts in match.parts.items():
            olds, news = (_alike(nodes, declared) for nodes in (match.old, match.new))
            yield parts != news if len(olds) == len(news) == 1 else declared in match.moved


def _in_a_load(change):
    """Each is true if mien departs from a rule here, or may."""
    # Nothing goes in the load itself.
    yield bool(change.gone)
    # New children get their ids in another order.
    born = change.after.things.keys() - change.before.things
    yield len({change.after.things[entity].owner for entity in born}) > 1
    for entity, match in change.matchings.items():
        thing = change.before.things[entity]
        # Only one part of a split declaration gets live data.
        yield any(len(match.parts[declared]) > 1 for declared in thing.live().values())
        # A declaration cannot move to a state that had the same type for another child.
        for (part,) in match.moved.values():
            olds = [old for old, new in match.states.items() if part in new.declares]
            yield any(declared.kind is part.kind for declared in declarations(olds))
        # A history can be left empty when a state that it remembers is moved out.
        for state, visit in thing.visits.items():
            inside = match.states[state].tree() if state in match.states else match.new
            yield any(match.states[n] not in inside for n in visit.states if n in match.states)
        # Timers are not paired off in order when their times have changed.
        for old, new in match.arrows.items():
            like = targets(old, match.states), old.trigger
            alike = [
                a for a in new.source.arrows if a.is_timed and (targets(a, {}), a.trigger) == like
            ]
            yield trigger(old) != trigger(new) and len(alike) > 1


def _resumes_a_late_timer(change):
    """A timer whose function is first asked as its state is resumed may get no tick at all."""
    nodes = change.new.tree()
    aims = [aim for node in nodes for a in node.arrows for first in a.aims for aim in first.chain()]
    resumed = [node for aim in aims if aim.how == "resume" for node in aim.node.tree()]
    return any(a.asks_late and a.trigger == "timer" for node in resumed for a in node.arrows)


def _has_moved_states(match):
    return any(match.states.get(old.parent) is not new.parent for old, new in match.states.items())


def _alike(nodes, declared):
    return [other for other in declarations(nodes) if other.key == declared.key]


def _name(aim):
    return aim.node, aim.how.replace("deep", "shallow")


def _by_name(nodes):
    found = {}
    for arrow in (arrow for node in nodes for arrow in node.arrows):
        name = repr((arrow.source.path, [_name(aim) for aim in arrow.aims], untimed(arrow)))
        found[name, sum(other == name for other, _ in found)] = arrow
    return found
