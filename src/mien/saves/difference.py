"""The first thing that differs between a world and a save, in a user's terms."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from mien.codec import ABSENT, find_asset, first_difference, parts_of, unrepeatable_sets
from mien.codec.assets import ASSET_NAMES
from mien.saves.api import compact_dumps
from mien.saves.format import Save, parse
from mien.saves.migration import migrated
from mien.saves.registry import registry_of
from mien.scene.input import Input
from mien.world import Contents, World, core_of

#: Steps through a tree that are no steps through the value that it stands for.
_MARKS = re.compile(r"\.\$(value|attrs|state)")
#: What mien's own components have gained since format 1, and what a checkpoint without it means.
_NEW_FIELDS = {
    "keep": False,
    "y_sort": False,
    "loop": False,
    "fade": 0.5,
    "strengths": {},
    "window": False,
}


def drift(world: World, recorded: bytes) -> str | None:
    """How the world differs from a save, if it does."""
    now = compact_dumps(world)
    if now == recorded:
        return None
    expected, actual = migrated(parse(recorded), world, registry_of(world))[0], parse(now)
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
    """A shared value counts as a copy of it: after a load, a constant is two equal objects."""
    if type(tree) is dict and type(at := tree.get("$ref")) is int and 0 <= at < len(shared):
        tree = shared[at]
    if type(tree) is not dict:
        return parts_of(tree)
    if "$asset" in tree:  # by today's name, since it may have had others
        return {"": ASSET_NAMES[id(find_asset(tree["$asset"]))]}
    kept = (pair for pair in tree.items() if pair[0] not in ("$order", "$unset"))
    return {f".{key}": item for key, item in kept if _NEW_FIELDS.get(key, ABSENT) != item}


def set_order_hint(world: World) -> str:
    """A sentence, with its leading space, on the sets that may go in another order in each run."""
    columns = Contents.of(core_of(world)).columns
    names = [
        c.__name__ for c in columns if c is not Input and unrepeatable_sets(columns[c].values())
    ]
    if not names:
        return ""
    return (
        f" There is a set of text, enums or objects in {', '.join(sorted(names))}, and Python goes "
        "through such a set in another order in each run. Loop over sorted(...), or use a dict."
    )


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
        tables += [(f"its covered {name}", table) for name, table in behaviour.covered.items()]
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
            tables.append((f"the event that waits for {name}", t.buffered))
            tables += [(f"{at}'s interrupted {name}", table) for at, table in t.interrupted.items()]
        tables += [(f"the child {name!r}", table) for name, table in behaviour.children.items()]
    for label, table in tables:
        for entity, value in table.items():
            yield (entity, label), value
