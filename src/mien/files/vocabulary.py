"""The classes and functions that a file may name."""

import inspect
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass
from types import ModuleType
from typing import Any

from mien.chart.events import Done
from mien.codec.hints import hints_of, options_of
from mien.errors import MienError, suggest
from mien.files.values import Misfit, build, table, wrong
from mien.scene import Button, Field, Menu, Next, Say
from mien.world import despawn

Modules = Iterable[ModuleType | Mapping[str, Any]]


class Vocabulary:
    def __init__(self, modules: Modules) -> None:
        if isinstance(modules, ModuleType | str):
            raise MienError(f"A machine's modules go in a list, as in [{modules!r:.40}].")
        self._names: dict[str, list[Any]] = {}
        for module in modules:
            if not isinstance(module, ModuleType | Mapping):
                raise MienError(f"Expected a module that is already imported, not {module!r:.60}.")
            offered = module.items() if isinstance(module, Mapping) else _public(module)
            for name, value in offered:
                if value not in self._names.setdefault(name, []):
                    self._names[name].append(value)
        self._names.setdefault("despawn", [despawn])
        self._names.setdefault("Done", [Done])
        self._names.setdefault("Next", [Next])

    def component(self, name: str, values: Any, path: str) -> Any:
        cls = self._find(name, path, "component", inspect.isclass)
        return build(cls, self._with_classes(cls, values, path), path)

    def _with_classes(self, cls: type, values: Any, path: str) -> dict[str, Any]:
        """Turns names into classes at any depth, as in `Sight = { senses = "Player" }`."""
        found = dict(table(values, path))
        for key, value in found.items():
            if cls in (Menu, Say) and key == "buttons" and isinstance(value, list):
                found[key] = [self._row(it, f"{path}.{key}[{n}]") for n, it in enumerate(value)]
            elif (cls, key) in ((Button, "action"), (Menu, "back")) and isinstance(value, dict):
                found[key] = self._event_from(value, f"{path}.{key}")
            for hint in options_of(hints_of(cls).get(key)):
                if hint is type:
                    found[key] = self._find(value, f"{path}.{key}", "class", inspect.isclass)
                elif is_dataclass(hint) and isinstance(hint, type) and isinstance(value, dict):
                    found[key] = self._with_classes(hint, value, f"{path}.{key}")
        return found

    def _row(self, values: Any, path: str) -> Any:
        """A Button's table, a Field's, or the name of a field that has more rows."""
        if isinstance(values, str):
            return values
        cls = Field if "kind" in table(values, path) else Button
        return build(cls, self._with_classes(cls, values, path), path)

    def _event_from(self, values: dict[str, Any], path: str) -> Any:
        """It is written as a component is: `{ Buy = { price = 5 } }`."""
        if len(values) != 1:
            raise Misfit(path, "expected an action's name, or one event, as in { Next = {} }.")
        ((name, fields),) = values.items()
        cls, path = self.event(name, path), f"{path}.{name}"
        return build(cls, self._with_classes(cls, fields, path), path)

    def event(self, name: Any, path: str) -> Any:
        return self._find(name, path, "event", inspect.isclass)

    def event_or_function(self, name: Any, path: str) -> Any:
        return self._find(name, path, "condition or event", callable)

    def function(self, name: Any, path: str) -> Any:
        return self._find(name, path, "function", lambda v: callable(v) and not inspect.isclass(v))

    def _find(self, name: Any, path: str, kind: str, fits: Callable[[Any], bool]) -> Any:
        if not isinstance(name, str):
            raise wrong(path, f"the name of a {kind}", name)
        # Python does the same to the names in its own source.
        found = list(filter(fits, self._names.get(unicodedata.normalize("NFKC", name), ())))
        if not found:
            choices = [other for other, values in self._names.items() if any(map(fits, values))]
            raise Misfit(path, f"the modules have no {kind} {name!r}.{suggest(name, choices)}")
        own = [it for it in found if getattr(it, "__module__", "").partition(".")[0] != "mien"]
        found = own or found  # so that a name that mien gains never clashes with a game's
        if len(found) > 1:
            homes = " and ".join(getattr(value, "__module__", "?") for value in found)
            raise Misfit(path, f"{name!r} is ambiguous: {homes} each have one.")
        return found[0]


def _public(module: ModuleType) -> Iterable[tuple[str, Any]]:
    """A module's public callables, without the standard library's, which no file may call."""
    for name, value in vars(module).items():
        home = getattr(getattr(value, "func", value), "__module__", None) or "builtins"
        own = home == module.__name__ or home.partition(".")[0] not in sys.stdlib_module_names
        if callable(value) and own and not name.startswith("_"):
            yield name, value


class StandIns(Vocabulary):
    """Makes up whatever a file names, which is enough to check and draw its structure."""

    def __init__(self) -> None:
        super().__init__([])

    def component(self, name: str, values: Any, path: str) -> Any:
        table(values, path)
        return self.event(name, path)()

    def event(self, name: Any, path: str) -> Any:
        if isinstance(name, str) and name not in self._names:
            self._names[name] = [type(name, (), {})]
        return super().event(name, path)

    def event_or_function(self, name: Any, path: str) -> Any:
        if str(name)[:1].isupper():
            return self.event(name, path)
        return self.function(name, path)

    def function(self, name: Any, path: str) -> Any:
        def stand_in() -> None:
            pass

        if isinstance(name, str) and name not in self._names:
            stand_in.__name__ = name
            self._names[name] = [stand_in]
        return super().function(name, path)
