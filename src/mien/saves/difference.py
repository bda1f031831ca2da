"""The first thing that differs between a world and a snapshot, in a user's terms."""

from collections.abc import Iterator
from typing import Any

from mien.runtime.world import World
from mien.saves.api import snapshot
from mien.saves.format import Save, parse

_ABSENT = object()


def drift(world: World, recorded: bytes) -> str | None:
    """How the world differs from a snapshot, if it does."""
    now, migration = snapshot(world), world._release.migration
    if now == recorded:
        return None
    expected, actual = parse(recorded, migration), parse(now, migration)
    one, other = dict(_facts(expected)), dict(_facts(actual))
    for entity, label in sorted(one.keys() | other.keys(), key=lambda k: (k[0] == 0, k[0], k[1])):
        pair = one.get((entity, label), _ABSENT), other.get((entity, label), _ABSENT)
        if found := _between_trees(label, *pair, (expected.shared, actual.shared)):
            return f"entity {entity}: {found}" if entity else found
    return None


def _between_trees(
    path: str, expected: Any, actual: Any, shared: tuple[list[Any], list[Any]]
) -> str | None:
    pending = [(path, expected, actual)]
    followed = set()
    while pending:
        path, one, other = pending.pop()
        refs = [t.get("$ref") if type(t) is dict else None for t in (one, other)]
        if all(type(ref) is int and 0 <= ref < len(table) for ref, table in zip(refs, shared)):
            if (pair := (refs[0], refs[1])) not in followed:
                followed.add(pair)
                pending.append((path, shared[0][pair[0] or 0], shared[1][pair[1] or 0]))
        elif type(one) is dict and type(other) is dict:
            for key in reversed({**one, **other}):
                step = "" if key in ("$value", "$attrs", "$state") else f".{key}"
                pending.append((path + step, one.get(key, _ABSENT), other.get(key, _ABSENT)))
        elif type(one) is list and type(other) is list and len(one) == len(other):
            pending += [(f"{path}[{i}]", one[i], other[i]) for i in reversed(range(len(one)))]
        elif type(one) is not type(other) or repr(one) != repr(other):
            return f"{path or 'it'} is {_show(other)}, but should be {_show(one)}"
    return None


def _show(tree: Any) -> str:
    text = "absent" if tree is _ABSENT else repr(tree)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _facts(save: Save) -> Iterator[tuple[tuple[int, str], Any]]:
    """By entity and label. Entity 0 is the world itself."""
    yield (0, "the tick"), save.tick
    yield (0, "the next entity id"), save.next_entity
    yield (0, "world.random"), save.random
    tables: list[tuple[str, Any]] = [("", dict.fromkeys(save.entities, "present"))]
    tables += save.components.items()
    for behaviour in save.behaviours:
        for state in behaviour.states:
            tables.append((f"the tick of entering {state.name}", state.since))
            visits = {e: [left.leaves, left.elapsed] for e, left in state.left.items()}
            tables.append((f"the history of {state.name}", visits))
        for d in behaviour.declarations:
            name = ".".join(filter(None, [*d.states[:1], d.child, d.type]))
            tables += [(f"parked {name}", d.parked), (f"starting {name}", d.starting)]
            tables += [(f"{at}'s interrupted {name}", table) for at, table in d.interrupted.items()]
        for t in behaviour.transitions:
            name = f"{t.source} -> {', '.join(t.targets)} {t.trigger}"
            tables += [(f"the timer of {name}", t.due), (f"the start of {name}", t.held)]
            tables += [(f"{at}'s interrupted {name}", table) for at, table in t.interrupted.items()]
        tables += [(f"the child {name!r}", table) for name, table in behaviour.children.items()]
    for label, table in tables:
        for entity, value in table.items():
            yield (entity, label), value
