"""A menu made of states and Text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mien import State, Transition, child
from mien.scene import pressed
from mien_demo.stealth.style import DIM, GOLD, label, sound


class Row(NamedTuple):
    words: str
    #: With None, it stays on this row.
    to: State | None
    do: Callable[..., None] = lambda: None


class Menu(NamedTuple):
    state: State
    moves: list[Transition]


def menu(name: str, heading: str, rows: Sequence[Row], shows: type | None = None) -> Menu:
    """Each row is a child state, whose bright label covers the dim one of its parent."""

    def line(n: int, words: str, color: tuple[int, ...]) -> object:
        text = label(words, 26, color, shows=shows, window="center", offset=(0, 50 - 52 * n))
        return child(f"row {n}", text)

    dim = [line(n, row.words, DIM) for n, row in enumerate(rows)]
    lit = [line(n, f">  {row.words}  <", GOLD) for n, row in enumerate(rows)]
    states = [State(f"{name} {n + 1}", text, sound("hit4", 0.15)) for n, text in enumerate(lit)]
    moves = []
    for n, (state, row) in enumerate(zip(states, rows, strict=True)):
        moves.append(state.to(row.to or state).when(pressed("confirm")).do(row.do))
        moves.append(state.to(states[n - 1]).when(pressed("up")))
        moves.append(state.to(states[(n + 1) % len(states)]).when(pressed("down")))
    top = child("heading", label(heading, 44, window="center", offset=(0, 150)))
    return Menu(State(name, top, *dim, children=states), moves)
