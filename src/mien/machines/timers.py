"""Which timers of a chart stand for those of an older one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from types import CodeType, FunctionType
from typing import NamedTuple

from mien.chart.chart import Chart
from mien.codec import SCALARS
from mien.errors import name_of

_TIMES = re.compile(r" ?\b(after|held) \S+")


class Timer(NamedTuple):
    """A transition that has `.after` or `.held`."""

    #: None if a Migration says that it is gone.
    source: str | None
    targets: tuple[str, ...]
    trigger: str
    #: A digest of its conditions, if another of its state has the same trigger, as lambdas do.
    code: str = ""


#: What a timer that has been edited still has in common with what it was, surest first.
_LIKENESSES: list[Callable[[Timer], object]] = [
    lambda timer: (timer.trigger, timer.code),  # it has new targets
    lambda timer: (timer.targets, _TIMES.sub("", timer.trigger)),  # new times
    lambda timer: (timer.targets, timer.trigger.partition(" ")[0]),  # a new event or condition
]


def timers_of(chart: Chart) -> list[Timer]:
    uses = Counter((edge.source, edge.transition.trigger) for edge in chart.timed)
    timers = []
    for edge in chart.timed:
        trigger, targets = edge.transition.trigger, sorted(t.node.path for t in edge.targets)
        code = _digest(edge.transition.conditions) if uses[edge.source, trigger] > 1 else ""
        timers.append(Timer(edge.source.path, tuple(targets), trigger, code))
    return timers


def match_timers(old: Sequence[Timer], new: Sequence[Timer]) -> dict[int, int]:
    """By the place of each old timer that is still there, its place among the new.

    Equal ones pair off in order. Any other two match only if no third could be meant.
    """
    if not any(timer.code for timer in old):  # a save from before format 4 has no digests
        new = [timer._replace(code="") for timer in new]
    found: dict[int, int] = {}

    def unmatched_by(likeness: Callable[[Timer], object]) -> list[tuple[list[int], list[int]]]:
        groups = defaultdict[object, tuple[list[int], list[int]]](lambda: ([], []))
        for at in sorted(set(range(len(old))).difference(found)):
            groups[old[at].source, likeness(old[at])][0].append(at)
        for at in sorted(set(range(len(new))).difference(found.values())):
            groups[new[at].source, likeness(new[at])][1].append(at)
        return list(groups.values())

    for olds, news in unmatched_by(lambda timer: timer):
        found.update(zip(olds, news))
    for likeness in _LIKENESSES:
        for olds, news in unmatched_by(likeness):
            if len(olds) == len(news) == 1:
                found[olds[0]] = news[0]
    return found


def _digest(conditions: Sequence[object]) -> str:
    parts = [part for condition in conditions for part in _parts(condition, set())]
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest() if parts else ""


def _parts(value: object, seen: set[int]) -> Iterator[object]:
    """A function's code, and the constants that it closes over."""
    inside: list[object] = []
    if isinstance(value, CodeType):
        yield value.co_code, value.co_names
        inside += value.co_consts
    elif isinstance(value, FunctionType) and id(value) not in seen:
        seen.add(id(value))
        inside += value.__code__, value.__defaults__
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is empty
                inside.append(cell.cell_contents)
    elif isinstance(value, partial):
        inside += value.func, *value.args, *value.keywords.values()
    elif isinstance(value, tuple):
        inside += value
    else:
        yield value if type(value) in SCALARS else name_of(value)
    for part in inside:
        yield from _parts(part, seen)
