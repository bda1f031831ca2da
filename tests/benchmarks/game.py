"""The game that every contender plays.

A guard patrols for 100 steps, chases for 100 and attacks for 100 ticks, so 1% change state each
tick. The first two end by a condition, and the attack by a timer. Each state keeps its count from
visit to visit, and `speed` is shared by patrol and chase. A sleeper waits on a ten-minute timer.
"""

from dataclasses import make_dataclass
from random import Random
from types import SimpleNamespace

SPAN, SLEEP = 100, 36_000
START = SPAN - 1  # the tick at which the race begins


def roster(count, asleep):
    """Each guard's first state, and how many ticks it has had there at START.

    Shuffled, since guards that changed state in order of id would sit in order in memory too.
    """
    states = ("patrol", "chase", "attack")
    guards = [
        ("sleep" if asleep and n % 10 else states[n % 3], START - n * SPAN // count)
        for n in range(count)
    ]
    return Random(0).sample(guards, count)


def components(slots):
    fields = {
        "Position": {"x": 0.0, "y": 0.0},
        "Walk": {"speed": 1.5},
        "Route": {"steps": 0, "lane": 2.0},
        "Pursuit": {"steps": 0, "effort": 0.0},
        "Swing": {"frames": 0, "reach": 0.0},
    }
    classes = {}
    for name, defaults in fields.items():
        name_in_module = name if slots else f"Plain{name}"
        cls = make_dataclass(
            name_in_module, [(k, type(v), v) for k, v in defaults.items()], slots=slots
        )
        cls.__module__, globals()[name_in_module] = __name__, cls  # so that pickle finds it
        classes[name] = cls
    return SimpleNamespace(**classes)


SLOTTED, PLAIN = components(slots=True), components(slots=False)


def values_at_start(state, age):
    """x, route steps, pursuit steps, effort, swing frames, reach."""
    patrol, chase, attack = (age * (state == name) for name in ("patrol", "chase", "attack"))
    return 1.5 * (patrol + chase), patrol, chase, 1.5 * chase, attack, 0.5 * attack
