"""Source code that reads and sets one class's fields by name, as `dataclasses` writes `__init__`.

It is several times as quick as a loop over the names. Only a class's own field names go into it.
"""

import dataclasses
from collections.abc import Callable, Iterable
from functools import lru_cache
from gc import get_referents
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


@lru_cache(1024)
def replacer(cls: Any, *names: str) -> Callable[..., Any]:
    """`dataclasses.replace` for one class and these fields: call it with an object and values."""
    fields = [field.name for field in dataclasses.fields(cls) if field.init]
    # The class also lists each InitVar and ClassVar there, which `fields` leaves out.
    others = [it for name, it in cls.__dataclass_fields__.items() if name not in fields]
    if not set(names) <= set(fields) or any("ClassVar" not in str(it.type) for it in others):
        return lambda old, *values: dataclasses.replace(old, **dict(zip(names, values)))
    given = {name: f"v{at}" for at, name in enumerate(names)}
    arguments = ", ".join(f"{name}={given.get(name, f'old.{name}')}" for name in fields)
    source = f"lambda old, {', '.join(given.values())}: cls({arguments})"
    function: Callable[..., Any] = eval(source, {"cls": cls})
    return function


def _line(statements: Iterable[str]) -> str:
    return "; ".join(statements) or "pass"
