"""The inspector's lines of text."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from mien.arcade.inspector.panel import COLUMNS, Color, Line, Link
from mien.chart.events import Change
from mien.entity import Entity
from mien.inspect import Explanation
from mien.inspect.explanation import Held
from mien.inspect.values import fields_in, show_value
from mien.world import Owner

TITLE, TEXT, DIM = (255, 205, 90), (225, 230, 240), (140, 150, 172)
LIT, TIME, BAD = (120, 240, 150), (130, 200, 255), (255, 135, 125)
_STATUS = {"ready": LIT, "time": TIME, "held": TIME, "error": BAD}
_STATUS |= dict.fromkeys(["skipped", "outranked", "paused"], DIM)


class Field(NamedTuple):
    """A number that can be edited."""

    entity: Entity
    kind: type
    name: str


def wrapped(text: str, color: Color) -> list[Line]:
    return [Line(line, color) for line in textwrap.wrap(text, COLUMNS, subsequent_indent="    ")]


def title(name: str, hint: str, back: Callable[[], object]) -> Line:
    text = f"< all  {name}".ljust(COLUMNS - len(hint)) + hint
    return Line(text[:COLUMNS], TITLE, [Link(0, 6, back)])


def behaviour(
    about: Explanation, changes: Sequence[Change], force: Callable[[str], object]
) -> Iterator[Line]:
    for path, name, depth, seconds, parallel in about.states:
        text = f"{name} (parallel)" if parallel else name
        if depth > 0:
            mark = "○" if seconds is None else "●"
            text = f"{'  ' * min(depth, 10)}{mark} {text}"
        text = text[: COLUMNS - 9]  # leaving room for the time
        if depth == 0:
            yield Line(text, TEXT)
        else:
            time = "" if seconds is None else f"{seconds:.2f}s".rjust(COLUMNS - len(text))
            link = Link(0, COLUMNS, partial(force, path))
            yield Line(text + time, DIM if seconds is None else LIT, [link])
    yield from (Line("", DIM), Line("WHY NOT?", TITLE))
    for reason in about.reasons:
        yield from wrapped(str(reason), _STATUS.get(reason.status, TEXT))
    yield from (Line("", DIM), Line("RECENT", TITLE))
    for change in reversed(changes):
        route = (
            f"{', '.join(change.left)} -> {', '.join(change.entered)}"
            if change.entered
            else "stays"
        )
        yield from wrapped(f"{change.tick} {route.strip()} ({change.cause})", TEXT)
    if not changes:
        yield Line("nothing since the inspector opened", DIM)


def ignored(events: Sequence[tuple[int, str]]) -> Iterator[Line]:
    if events:
        yield from (Line("", DIM), Line("EVENTS THAT NOTHING TOOK", TITLE))
    for tick, name in reversed(events):
        yield from wrapped(f"{tick} {name}", TEXT)


def live(
    about: Explanation, edit: Callable[[Field], object], typing: tuple[Field, str] | None
) -> Iterator[Line]:
    hint = "click a number to edit"
    yield Line("LIVE".ljust(COLUMNS - len(hint)) + hint, TITLE)
    for held in about.live:
        if not (held.place and type(held.component) is Owner):  # which every child has
            yield from _component(held, TEXT, edit, typing)
    yield Line("", DIM)


def parked(about: Explanation) -> Iterator[Line]:
    yield from (Line("", DIM), Line("PARKED" if about.parked else "PARKED: nothing yet", TITLE))
    yield from stored(about.parked)


def stored(components: Sequence[Held]) -> Iterator[Line]:
    for held in components:
        yield from _component(held, DIM, None, None)


def _component(
    held: Held,
    color: Color,
    edit: Callable[[Field], object] | None,
    typing: tuple[Field, str] | None,
) -> Iterator[Line]:
    kind = type(held.component)
    text = kind.__name__ + (f" ({held.place})" if held.place else "")
    links: list[Link] = []
    if typing and typing[0][:2] == (held.entity, kind):
        color = TITLE
    for name, value in fields_in(held.component).items():
        field = Field(held.entity, kind, name)
        shown = f"[{typing[1]}_]" if typing and typing[0] == field else show_value(value)
        word = f"{name}={shown}".removeprefix("=")
        if len(text) + 1 + len(word) > COLUMNS:
            yield Line(text[:COLUMNS], color, links)
            text, links = "   ", []
        if edit and name and type(value) in (int, float):
            links.append(Link(len(text) + 1, len(text) + 1 + len(word), partial(edit, field)))
        text += f" {word}"
    yield Line(text[:COLUMNS], color, links)


def systems(costs: Mapping[str, float], processing: Sequence[str]) -> Iterator[Line]:
    hint = "● has this entity now"
    heading = "SYSTEMS, ms".ljust(COLUMNS - len(hint))
    yield Line(heading + hint if processing else heading, TITLE)
    half = COLUMNS // 2
    cells = [
        f"{'●' if name in processing else ' '}{name[: half - 8]:<{half - 8}}{seconds * 1000:6.2f} "
        for name, seconds in costs.items()
    ]
    for at in range(0, len(cells), 2):
        yield Line("".join(cells[at : at + 2]), TEXT)
