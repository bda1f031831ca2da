"""The classes that a save may hold, by name. Loading builds these and nothing else."""

import sys
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

from mien.codec import (
    ASSET_TYPES,
    CODECS,
    LIBRARY_ALIASES,
    LIBRARY_NAMES,
    NATIVES,
    Encoder,
    Refusal,
    find_layout,
    learn_libraries,
)
from mien.codec.class_defaults import package_of
from mien.codec.hints import hints_of, unalias
from mien.errors import MienError
from mien.world import GameOver, Input, Left, Owner, Pause, World, internals

T = TypeVar("T")

_CONTAINERS = ("Counter", "ChainMap", "UserDict", "UserList", "UserString")
_OWN = ["mien.terrain", "mien.scene", "mien.physics", "mien.behaviours"]
#: Modules of plain values that games use everywhere. Looked in if the game has imported them.
_VALUES = ["pyglet.math", "arcade.types", "pymunk", *_OWN]
_PREFIXED = {"mien", "arcade", "pyglet", *sys.stdlib_module_names} - {"builtins", "__main__"}


class UnknownType(Refusal):
    pass


class TypeRegistry:
    def __init__(self, world: World) -> None:
        self._aliases: dict[type, str] = {}
        named, modules = self._named(world)
        scanned = [cls for names in modules for cls in _classes_of(names)]
        learn_libraries()
        always = [*NATIVES, *CODECS, *ASSET_TYPES, bool, SimpleNamespace]
        always += [GameOver, Input, Left, Owner, Pause]
        always += [getattr(sys.modules["collections"], name) for name in _CONTAINERS]
        for name in _VALUES:
            always += _classes_of(vars(sys.modules[name])) if name in sys.modules else ()
        #: A class that the game names outranks one that only shares a module with it.
        self._by_name: dict[str, list[type]] = {}
        seen: set[type] = set()
        for rank in (named, scanned, always):
            found: dict[str, list[type]] = {}
            for cls in _with_field_types(rank, seen):
                found.setdefault(self._name_of(cls), []).append(cls)
            self._by_name = found | self._by_name
        self.names = {found[0]: name for name, found in self._by_name.items() if len(found) == 1}
        # Where a game has had a codec of its own for one of these, its saves have the bare name.
        self._by_name = {cls.__name__: [cls] for cls in LIBRARY_NAMES} | self._by_name
        for name, cls in LIBRARY_ALIASES.items():
            if CODECS[cls].built_in:  # the game's own codec could not read what mien's wrote
                self._by_name.setdefault(name, [cls])

    def name(self, cls: type) -> str:
        if cls in self.names:
            return self.names[cls]
        name = self._name_of(cls)
        if rivals := [rival for rival in self._by_name.get(name, ()) if rival not in LIBRARY_NAMES]:
            raise Refusal(*_clash(name, {cls, *rivals}))
        raise UnknownType(
            f"a new process would not know the class {cls.__module__}.{cls.__qualname__}",
            "Add it, or its module, to World(types=[...]).",
        )

    def has(self, name: str) -> bool:
        return name in self._by_name

    def find(self, name: str) -> type | None:
        found = self._by_name.get(name, ())
        if len(found) > 1:
            raise MienError(". ".join(_clash(name, found)))
        return found[0] if found else None

    def _name_of(self, cls: type) -> str:
        """It has no module, so that a class can move. A library's class gets its package."""
        if cls in self._aliases:
            return self._aliases[cls]
        if cls in LIBRARY_NAMES and (cls not in CODECS or CODECS[cls].built_in):
            return LIBRARY_NAMES[cls]
        name = "Path" if cls is type(Path()) else cls.__qualname__.rpartition("<locals>.")[2]
        package = package_of(cls)
        is_library = package in _PREFIXED and _is_in_its_module(cls)
        return f"{package}.{name}" if is_library else name

    def _named(self, world: World) -> tuple[list[type], list[dict[str, Any]]]:
        """The classes that the game's code names, and the modules that the code is in."""
        named: list[type] = [*internals(world).schema.resource_types]
        code: list[Any] = []
        values = list(internals(world).schema.components)
        for machine in internals(world).charts.machines.values():
            templates = machine.definition.templates.values()
            values += [packer.unpack(data) for packer, data in templates]
            named += [event for t in machine.transitions for event in t.events]
            for signature in machine.definition.signatures.values():
                code.append(signature.function)
                named += [cls for parameter in signature.parameters for cls in parameter.types]
        code += internals(world).processors()
        for system in (each for each in internals(world).systems if each.is_listed):
            code.append(system.source)
            named += [cls for parameter in system.resources for cls in parameter.types]
            named += [c for s in system.queries.values() for c in (*s.columns, *s.excluded)]
        for value in values:
            Encoder(named.append).value(value)
        homes = {getattr(getattr(f, "func", f), "__module__", "") for f in code}
        homes.update(type(value).__module__ for value in values)
        modules = [
            vars(sys.modules[n]) for n in sorted(homes & sys.modules.keys()) if _belongs_to_game(n)
        ]
        for extra in internals(world).schema.types:
            if isinstance(extra, ModuleType):
                inside = (
                    m for n, m in list(sys.modules.items()) if n.startswith(f"{extra.__name__}.")
                )
                modules += map(vars, (extra, *filter(None, inside)))
            elif isinstance(extra, Mapping):
                self._aliases.update({cls: name for name, cls in extra.items()})
                named += extra.values()
            else:
                named.append(extra)
        return named, modules


def registry_of(world: World, afresh: bool = False) -> TypeRegistry:
    schema = internals(world).schema
    if afresh or schema.registry is None:
        schema.registry = TypeRegistry(world)
    registry: TypeRegistry = schema.registry
    return registry


def with_registry(world: World, work: Callable[[TypeRegistry], T]) -> T:
    """Call `work`. If it fails, try again with any classes that the game has defined since."""
    registry = registry_of(world)
    try:
        return work(registry)
    except MienError:
        for name in _OWN:  # which a game need not import before it loads their components
            import_module(name)
        newer = registry_of(world, afresh=True)
        if newer.names == registry.names:
            raise
    return work(newer)


def _clash(name: str, classes: Iterable[type]) -> tuple[str, str]:
    both = " and ".join(sorted(f"{cls.__module__}.{cls.__qualname__}" for cls in classes))
    return (
        f"two types are called {name}: {both}",
        'Rename one, or give it another name in saves: World(types=[{"OtherName": cls}]).',
    )


def _belongs_to_game(module: str) -> bool:
    """A game's own module can be called `random` or `turtle`, so look at where it is."""
    package = module.partition(".")[0]
    if package not in sys.stdlib_module_names or package == "__main__":
        return package not in {"mien", "arcade", "pyglet", "esper"}
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is not None and not Path(file).is_relative_to(Path(typing.__file__).parent)


def _is_in_its_module(cls: type) -> bool:
    """`make_dataclass` and its like claim a library's module for the user's class."""
    module = sys.modules.get(cls.__module__)
    return not _belongs_to_game(cls.__module__) and getattr(module, cls.__name__, None) is cls


def _classes_of(names: Mapping[str, Any]) -> Iterator[type]:
    """Those that a module defines, nested ones too, and the plain values that it imports."""
    home = names.get("__name__", "")
    pending = [value for value in names.values() if isinstance(value, type)]
    for cls in pending:
        if f"{cls.__module__}.".startswith(f"{home}."):
            yield cls
            prefix = f"{cls.__qualname__}."
            inner = (value for value in vars(cls).values() if isinstance(value, type))
            pending += [value for value in inner if value.__qualname__.startswith(prefix)]
        elif issubclass(cls, tuple | Enum):
            yield cls


def _with_field_types(classes: Iterable[type], seen: set[type]) -> Iterator[type]:
    """Those that can be saved at all, and the classes that their fields are annotated with."""
    pending = list(_classes_in(classes))
    for cls in pending:
        if cls not in seen:
            seen.add(cls)
            if cls is bool or find_layout(cls):
                yield cls
                pending += _field_types(cls)
            elif cls in ASSET_TYPES:
                yield cls


@cache
def _field_types(cls: type) -> list[type]:
    return list(_classes_in(hints_of(cls).values()))


def _classes_in(hints: Iterable[Any]) -> Iterator[type]:
    pending, unfolded = list(hints), set()
    for hint in pending:
        if isinstance(hint, type):
            if hint is not Any:
                yield hint
        elif id(hint) not in unfolded:  # an alias may name itself
            unfolded.add(id(hint))
            with suppress(NameError):
                pending += [unalias(hint), *typing.get_args(hint)]
