"""Source code that reads and sets one class's fields by name, as `dataclasses` writes `__init__`.

It is several times as quick as a loop over the names. Only a class's own field names go into it.
"""

import dataclasses
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from gc import get_referents
from types import MemberDescriptorType
from typing import Any

from mien.codec.layout import Layout


class FieldCode:
    """For a class that `is_regular`. The code reads from `value`, and writes to `new`."""

    def __init__(self, layout: Layout) -> None:
        self._layout, count = layout, len(layout.names)
        #: One for each field, and the statement that fills them.
        self.variables = [f"v{at}" for at in range(count)]
        self.read = _line(f"v{at} = value.{name}" for at, name in enumerate(layout.names))
        #: An expression for whether `value` may have more attributes. The garbage collector sees
        #: each attribute and the class, or a dict and the class once `vars` has been called.
        self.has_others = f"len(held := get_referents(value)) != {count + 1}"
        if layout.fallbacks:
            self.has_others += "".join(f" or held[{at}] is not v{at}" for at in range(count))
            self.has_others += "".join(
                f" or v{at} is v{count - 1} is fallbacks[{name!r}] and was_deleted({name!r}, value)"
                for at, name in enumerate(layout.names)
                if name in layout.fallbacks
            )
        elif count < 2:
            self.has_others += " or type(held[0]) is dict"
        if not layout.has_dict:
            self.has_others = "False"

    def store(self, expressions: Iterable[str]) -> str:
        """A statement that sets each field."""
        form = "new.{} = {}" if self._layout.assign is setattr else "assign(new, {!r}, {})"
        return _line(map(form.format, self._layout.names, expressions))

    def run(self, source: str, names: dict[str, Any]) -> dict[str, Any]:
        """The source can use these names, and `cls`, and `blank()` for an instance with no data."""
        layout = self._layout
        names = names | {"cls": layout.cls, "blank": layout.blank, "assign": layout.assign}
        names |= {"fallbacks": layout.fallbacks, "was_deleted": layout.was_deleted}
        exec(source, names := names | {"get_referents": get_referents})
        return names


def _make_replacer(cls: Any, *names: str) -> Callable[..., Any]:
    fields = [field.name for field in dataclasses.fields(cls) if field.init]
    if not (_only_stores(cls, fields) and set(names) <= set(fields)):
        return lambda old, *values: dataclasses.replace(old, **dict(zip(names, values)))
    given = {name: f"v{at}" for at, name in enumerate(names)}
    finish = ["new.__post_init__()"] if hasattr(cls, "__post_init__") else []
    form, scope = "new.{} = {}", {"cls": cls, "blank": partial(object.__new__, cls)}
    if cls.__dataclass_params__.frozen and cls.__bases__ == (object,):
        # It refuses `new.x = 1`, so fill in a twin that is not frozen, and change that one's class.
        scope["blank"] = type(cls.__name__, (), {"__slots__": cls.__slots__})
        finish.insert(0, "new.__class__ = cls")
    elif cls.__dataclass_params__.frozen:  # slower, through the descriptor of each slot
        form = "set_{}(new, {})"
        scope |= {f"set_{name}": getattr(cls, name).__set__ for name in fields}
    source = _REPLACE.format(
        values=", ".join(given.values()),
        store=_line(form.format(name, given.get(name, f"old.{name}")) for name in fields),
        finish=_line(finish),
    )
    exec(source, scope)
    function: Callable[..., Any] = scope["replace"]
    return function


#: `replacer(cls, *names)(old, *values)` does what `dataclasses.replace` does, but quicker.
replacer: Callable[..., Callable[..., Any]] = lru_cache(1024)(_make_replacer)
_REPLACE = """
def replace(old, {values}):
    new = blank()
    {store}
    {finish}
    return new
"""


def _only_stores(cls: Any, fields: list[str]) -> bool:
    """Whether calling the class just fills these slots, and then runs any `__post_init__`."""
    code = getattr(vars(cls).get("__init__"), "__code__", None)
    return (
        type(cls) is type
        and not any("__new__" in vars(base) for base in cls.__mro__[:-1])
        and code is not None
        and code.co_qualname.startswith("__create_fn__")  # `dataclasses` wrote it
        and code.co_argcount + code.co_kwonlyargcount == len(fields) + 1  # with no InitVar
        and len(fields) == len(dataclasses.fields(cls))
        and all(type(getattr(cls, name, None)) is MemberDescriptorType for name in fields)
    )


def _line(statements: Iterable[str]) -> str:
    return "; ".join(statements) or "pass"
