"""The checked parts of one machine, from which charts are built."""

from collections.abc import Iterator
from typing import NamedTuple

from mien.chart.signature import Signature
from mien.chart.state import Function, State, Transition
from mien.codec import Packer


class Template(NamedTuple):
    """A declared component as it was when the machine was built."""

    packer: Packer
    data: bytes


class Definition(NamedTuple):
    #: Has the machine's name, and its top-level states as children.
    root: State
    transitions: tuple[Transition, ...]
    #: By the id of the declared object, and of the function.
    templates: dict[int, Template]
    signatures: dict[int, Signature]


def descendants(state: State) -> Iterator[State]:
    for inner in state.children:
        yield inner
        yield from descendants(inner)


def functions_of(transition: Transition) -> list[Function]:
    delay = [transition.delay] if callable(transition.delay) else []
    return [*transition.conditions, *transition.actions, *delay]
