"""The first thing that differs between a world and a save, in a user's terms."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from mien.codec import ABSENT, first_difference, parts_of
from mien.saves.api import compact_dumps
from mien.saves.format import Save, parse
from mien.world import World, engine_of

#: Steps through a tree that are no steps through the value that it stands for.
_MARKS = re.compile(r"\.\$(value|attrs|state|ref(?!$))")


def drift(world: World, recorded: bytes) -> str | None:
    """How the world differs from a save, if it does."""
    now, migration = compact_dumps(world), engine_of(world).schema.migration
    if now == recorded:
        return None
    expected, actual = parse(recorded, migration), parse(now, migration)
    one, other = dict(_facts(expected)), dict(_facts(actual))
    split = partial(_parts, expected.shared), partial(_parts, actual.shared)
    for entity, label in sorted(one.keys() | other.keys(), key=lambda k: (k[0] == 0, k[0], k[1])):
        pair = one.get((entity, label), ABSENT), other.get((entity, label), ABSENT)
        if found := first_difference(*pair, split):
            path = label + _MARKS.sub("", found.path) or "it"
            text = f"{path} is {_show(found.actual)}, but should be {_show(found.expected)}"
            return f"entity {entity}: {text}" if entity else text
    return None


def _parts(shared: list[Any], tree: Any) -> dict[str, Any] | None:
    if type(tree) is not dict:
        return parts_of(tree)
    if type(number := tree.get("$ref")) is int and 0 <= number < len(shared):
        return {".$ref": shared[number]}
    return {f".{key}": item for key, item in tree.items()}


def _show(tree: Any) -> str:
    text = "absent" if tree is ABSENT else repr(tree)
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
