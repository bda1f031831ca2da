"""Text and meters. Their sizes are in window pixels, so they stay sharp at any zoom."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass
from functools import lru_cache
from string import Formatter
from typing import Any, ClassVar

from mien.checks import AMOUNT, POINT, at_least, check_alone, or_none
from mien.errors import MienError, brief
from mien.scene.checks import COLOR, check_choice, check_field, check_shows, no_field

Font = str | os.PathLike[str]
MAX_LETTERS, MAX_SIZE = 10_000, 250
#: How far across and up the window each place is.
PLACES = {
    f"{row} {column}".strip() or "center": (across, up)
    for row, up in {"top": 1.0, "": 0.5, "bottom": 0.0}.items()
    for column, across in {"left": 0.0, "": 0.5, "right": 1.0}.items()
}
_LABEL_RULES = {"color": COLOR, "offset": POINT, "background": or_none(COLOR)}


@dataclass(slots=True)
class Text:
    """A label at the entity's Position, or its owner's. With neither, it is in mid-window.

    >>> from dataclasses import dataclass
    >>> @dataclass
    ... class Purse:
    ...     coins: int
    >>> world = World(resources=[Purse(3)])
    >>> score = world.spawn(Text("{coins} coins", shows=Purse, window="top left"))
    >>> world.resource(Purse).coins += 1  # a view now draws "4 coins"
    """

    __files__ = ("font",)
    __rules__: ClassVar = {**_LABEL_RULES, "size": AMOUNT, "width": or_none(at_least(1))}

    text: str
    size: float = 14
    color: tuple[int, ...] = (255, 255, 255)
    _: KW_ONLY
    #: A component's class, whose fields fill in the text: `Text("{coins} coins", shows=Purse)`.
    #: The component is the entity's own, or else an owner's, or else a resource.
    shows: type | None = None
    #: A place in the window to draw it at instead, such as "top left", "bottom" or "center".
    window: str | None = None
    #: In the world's units, or in pixels for a place in the window.
    offset: tuple[float, float] = (0.0, 0.0)
    #: The name of an installed font, or the path of a font file. Or a list of them, which is kept
    #: as a tuple: each letter comes from the first that has it.
    font: Font | Sequence[Font] = "Liberation Sans"
    bold: bool = False
    #: The pixels after which lines wrap.
    width: float | None = None
    #: The colour of a panel behind it.
    background: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.font, list):
            self.font = tuple(self.font)
        self.check()

    def check(self) -> None:
        _check_label(self)
        if not isinstance(self.font, str):
            _check_fonts(self.font)
        if self.size > MAX_SIZE:
            raise MienError(f"Text.size is at most {MAX_SIZE}, not {self.size}.")
        if self.shows:
            for name in _fields_in(self.text):
                check_field(self, self.shows, name)

    def filled_in(self, shown: object, translate: Callable[[str], str] = str) -> str:
        words = translate(str(self.text))
        if self.shows is None:
            return words
        values = {name: read_field(self, shown, name) for name in _fields_in(words)}
        try:
            return words.format_map(values)
        except (TypeError, ValueError, OverflowError) as error:
            raise MienError(f"Cannot fill in the Text {self.text!r:.60}: {error}.") from None


@dataclass(slots=True)
class Bar:
    """A meter, such as a health bar, that is `value` out of `most` full.

    It is drawn at its entity's Position, or at a place in the `window` such as "top left". With
    `shows`, `value` and `most` may name that component's fields: `Bar("points", "most",
    shows=Health)`.
    """

    __rules__: ClassVar = {**_LABEL_RULES, "width": AMOUNT, "height": AMOUNT}

    value: float | str = 1.0
    most: float | str = 1.0
    _: KW_ONLY
    shows: type | None = None
    window: str | None = None
    offset: tuple[float, float] = (0.0, 0.0)
    width: float = 40
    height: float = 6
    color: tuple[int, ...] = (90, 210, 110)
    background: tuple[int, ...] | None = (14, 17, 26, 200)

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        _check_label(self)
        for name in (each for each in (self.value, self.most) if isinstance(each, str)):
            if not self.shows:
                raise MienError(f"To show the field {name!r}, a Bar needs shows=ItsComponent.")
            check_field(self, self.shows, name)

    def fraction(self, shown: object) -> float:
        value: Any = (
            read_field(self, shown, self.value) if isinstance(self.value, str) else self.value
        )
        most: Any = read_field(self, shown, self.most) if isinstance(self.most, str) else self.most
        try:
            part = float(value / most) if most > 0 and value > 0 else 0.0
            return part if part < 1 else 1.0
        except (TypeError, OverflowError):
            raise MienError(
                f"A Bar needs numbers, not value={brief(value)} and most={brief(most)}."
            ) from None


def _check_label(label: Text | Bar) -> None:
    check_alone(label)
    if label.window is not None:
        check_choice(label, "window", *PLACES)
    if label.shows is not None:
        check_shows(label)


def _check_fonts(font: object) -> None:
    fonts = font if isinstance(font, list | tuple) else [font]
    if not (fonts and all(isinstance(each, str | os.PathLike) for each in fonts)):
        raise MienError(f"Text.font is text or a path, or a list of those, not {brief(font, 60)}.")


def read_field(label: object, shown: object, name: str) -> Any:
    value = MISSING if name.startswith("_") else getattr(shown, name, MISSING)
    if value is MISSING:
        raise no_field(label, type(shown), name, getattr(shown, "__dict__", ()))
    return value


@lru_cache(1024)
def _fields_in(text: str) -> tuple[str, ...]:
    try:
        return tuple(_parse(text))
    except (TypeError, ValueError) as error:
        raise MienError(f"Cannot fill in the Text {text!r:.60}: {error}.") from None


def _parse(text: str) -> Iterator[str]:
    """A text may come from a save, so it can neither reach into a value nor pad it for ever."""
    for _, name, style, _ in Formatter().parse(text):
        if name is not None:
            if not name.isidentifier() or re.search(r"\d{4}|\{", style or ""):
                raise ValueError(
                    "braces hold one name, as in {points} or {speed:.1f}. "
                    "For anything more, give the component a property"
                )
            yield name
