"""Where the instances of a class keep their data, and how to rebuild one without `__init__`."""

import inspect
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from functools import partial
from gc import get_referents
from operator import attrgetter
from types import BuiltinFunctionType, FunctionType, MethodType, SimpleNamespace
from typing import Any, TypeVar

import msgspec

from mien.codec.fields import ATTRS_HASH, fields_of, is_named_tuple, slots_of
from mien.codec.natives import CODECS, NATIVES, Codec
from mien.codec.refusal import LEAVE_OUT, Refusal
from mien.errors import MienError

T = TypeVar("T")

# Their objects wrap GPU, window or physics handles, however plain their attributes look.
_ENGINES = {"arcade", "pyglet", "pymunk"}
_GENERATED = {"_dataclass_getstate", "_dataclass_setstate", "slots_getstate", "slots_setstate"}
_OWN_REMEDIES = {
    "mien.World": "Take the World as a parameter of the system or hook",
    "mien.State": "Hold its name",
    "mien.Machine": "Hold its name",
}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8


class Layout:
    """What the encoder and decoder need to know about one class. Refuses one that is opaque."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.codec = CODECS.get(cls)
        self.is_enum = issubclass(cls, Enum)
        self.is_named_tuple = is_named_tuple(cls)
        self.base: Any = next((b for b in cls.__mro__ if b in NATIVES), object)
        self.native = NATIVES.get(self.base)
        whole = self.codec is not None or self.is_enum
        # The pair that dataclasses and attrs generate goes by position. Our fields go by name.
        self.setstate = not whole and _overrides(cls, "__setstate__", unless=_GENERATED)
        self.getstate = not whole and _overrides(
            cls, "__getstate__", unless=() if self.setstate else _GENERATED
        )
        if not whole:
            self._refuse_if_opaque()
        self.fields = {} if whole or cls in NATIVES else fields_of(cls)
        self.names = tuple(self.fields)
        self.slots = slots_of(cls)
        self.has_dict = cls.__dictoffset__ != 0
        self.immutable = self._is_immutable()
        self.blank = self._blank_maker()
        self.assign = self._assigner()
        #: Nothing but attributes, so instances can be handled in bulk.
        self.is_record = not (whole or self.native or self.getstate or self.setstate)
        self._expect(self.names)
        #: Reads the declared fields as a tuple, if `getattr` can be trusted to.
        self.read_fields = self.read if self.is_record else None

    def attributes(self, value: Any) -> dict[str, Any]:
        """Everything that `value` holds, declared or not."""
        if self.is_record and (values := self.expected_values(value)) is not None:
            return dict(zip(self.expected, values))
        found = dict(vars(value)) if self.has_dict else {}
        found.pop(ATTRS_HASH, None)
        for name in self.slots:
            try:
                found[name] = object.__getattribute__(value, name)
            except AttributeError:
                continue
        if self.is_record:
            self._expect(tuple(found))
        return found

    def expected_values(self, value: Any) -> tuple[Any, ...] | None:
        """The values of the `expected` attributes, if `value` has those and no others.

        Touching `__dict__` slows an instance down for good on CPython 3.11. The garbage
        collector's view of it shows undeclared attributes without that cost.
        """
        if self.read is None:
            return None
        try:
            values = self.read(value)
        except AttributeError:
            return None
        if not self.has_dict:
            return values
        held = get_referents(value)
        if len(held) == len(values) + 1 and set(map(id, held)) == {id(self.cls), *map(id, values)}:
            return values
        return None

    def hold_only_fields(self, values: Sequence[Any]) -> bool:
        """Whether instances that have all the declared fields have no other attribute."""
        if not self.has_dict:
            return True
        held = get_referents(*values)
        if len(held) == len(values) * (len(self.names) + 1) and dict not in set(map(type, held)):
            return True
        if len(held) == 2 * len(values) and set(map(type, held[::2])) == {dict}:  # all have theirs
            return all(vars(value).keys() == self.fields.keys() for value in values)
        return all(self.attributes(value).keys() == self.fields.keys() for value in values)

    def _expect(self, names: tuple[str, ...]) -> None:
        self.expected = names
        self.read = _reader(names) if self._read_directly(names) else None

    def _read_directly(self, names: tuple[str, ...]) -> bool:
        """Whether `getattr` is sure to give what is stored, rather than the class's value."""
        cls = self.cls
        if hasattr(cls, "__getattr__") or _overrides(cls, "__getattribute__"):
            return False
        declared = vars(cls).get("__dataclass_fields__", {})
        generated = inspect.isfunction(cls.__init__) and cls.__init__.__code__.co_filename[0] == "<"
        always_set = {n for n, field in declared.items() if generated and field.init}
        return set(self.slots) <= set(names) and all(
            type(name) is str
            and name.isidentifier()
            and (name in self.slots or name in always_set or not hasattr(cls, name))
            and not self._is_computed(name)
            for name in names
        )

    def _is_computed(self, name: str) -> bool:
        member = inspect.getattr_static(self.cls, name, None)
        return name not in self.slots and inspect.isdatadescriptor(member)

    def _is_immutable(self) -> bool:
        if self.codec:
            return self.codec.immutable
        if self.native:
            # arcade's Color has a __dict__ only for want of __slots__.
            sealed = not self.has_dict or _package(self.cls) in _ENGINES
            return self.is_enum or (self.native.make is not None and sealed)
        params = vars(self.cls).get("__dataclass_params__")
        return self.is_enum or bool(params and params.frozen and params.eq)

    def _blank_maker(self) -> Callable[[], Any]:
        if issubclass(self.cls, msgspec.Struct):
            return _blank_struct_maker(self.cls)
        base = SimpleNamespace if issubclass(self.cls, SimpleNamespace) else self.base
        blank = partial(base.__new__, self.cls)
        code = getattr(self.cls.__hash__, "__code__", None)
        return partial(_unhashed, blank) if code and ATTRS_HASH in code.co_names else blank

    def _assigner(self) -> Callable[[Any, str, Any], None]:
        """The quickest way to store an attribute that runs none of the class's code."""
        cls = self.cls
        computed = {n for b in cls.__mro__[:-1] for n in vars(b) if self._is_computed(n)}
        struct = issubclass(cls, msgspec.Struct)
        if not struct and computed <= {"__dict__", "__weakref__"}:
            return object.__setattr__ if _overrides(cls, "__setattr__") else setattr
        store = msgspec.structs.force_setattr if struct else object.__setattr__

        def assign(value: Any, name: str, item: Any) -> None:
            if name in computed or (struct and name not in self.slots):
                vars(value)[name] = item
            else:
                store(value, name, item)

        return assign

    def _refuse_if_opaque(self) -> None:
        cls = self.cls
        package = _package(cls)
        name = cls.__name__ if package in {"builtins", "__main__"} else f"{package}.{cls.__name__}"
        what = f"{'an' if name.lstrip('_').lower().startswith(tuple('aeiou')) else 'a'} {name}"
        if issubclass(cls, FunctionType | MethodType | BuiltinFunctionType | partial):
            raise Refusal("a function", f"Hold a name or an enum that stands for it, {LEAVE_OUT}")
        if cls is object:
            raise Refusal("a bare object()", f"Its copy would differ: use an enum, {LEAVE_OUT}")
        bases = cls.__mro__[:-1]
        for base in bases:
            if remedy := _OWN_REMEDIES.get(f"{_package(base)}.{base.__name__}"):
                raise Refusal(what, f"{remedy}, {LEAVE_OUT}")
        engine = any(_package(base) in _ENGINES for base in bases)
        if engine and self.base is not tuple and (package in _ENGINES or not self.getstate):
            thing = "sprite" if "Sprite" in repr(bases) else "owner"
            raise Refusal(what, f"Hold the {thing}'s Entity instead, {LEAVE_OUT}")
        special = any(_overrides(cls, m) for m in ("__reduce__", "__reduce_ex__", "__del__"))
        hidden = any(_hides_data(base) for base in bases if base not in self.base.__mro__)
        if hidden or (special and not self.getstate):
            raise Refusal(what, f"Hold plain data, call mien.register_codec for it, {LEAVE_OUT}")


def hashes_by_value(cls: Any) -> bool:
    return cls.__hash__ not in (None, object.__hash__)


def _package(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def _overrides(cls: type, method: str, unless: Collection[str] = ()) -> bool:
    """Whether a class other than the built-in containers and Struct defines the method."""
    owner = next((base for base in cls.__mro__ if method in vars(base)), object)
    return not (
        owner in (object, SimpleNamespace, *NATIVES)
        or owner.__module__ in {"collections", "msgspec._core"}
        or getattr(vars(owner)[method], "__name__", "") in unless
    )


def _hides_data(cls: type) -> bool:
    """Whether a class written in C keeps data that no attribute shows."""
    in_python = cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE and not isinstance(
        vars(cls).get("__new__"), BuiltinFunctionType
    )
    return not (in_python or cls is SimpleNamespace or cls.__basicsize__ == object.__basicsize__)


def _reader(names: tuple[str, ...]) -> Callable[[Any], tuple[Any, ...]]:
    if len(names) > 1:
        return attrgetter(*names)
    if not names:
        return lambda value: ()
    (name,) = names
    return lambda value: (getattr(value, name),)


def _unhashed(blank: Callable[[], Any]) -> Any:
    value = blank()
    object.__setattr__(value, ATTRS_HASH, None)
    return value


def _blank_struct_maker(cls: Any) -> Callable[[], Any]:
    """A Struct can only be made by calling its class, so call a twin with no `__post_init__`."""
    nothing = dict.fromkeys(cls.__struct_fields__)
    if not hasattr(cls, "__post_init__"):
        return partial(cls, **nothing)
    twin = type(cls)(cls.__name__, (cls,), {"__post_init__": lambda self: None})

    def blank() -> Any:
        value = twin(**nothing)
        vars(object)["__class__"].__set__(value, cls)
        return value

    return blank


_layouts: dict[type, Layout] = {}


def layout_of(cls: type) -> Layout:
    if cls not in _layouts:
        _layouts[cls] = Layout(cls)
    return _layouts[cls]


def register_codec(cls: type[T], encode: Callable[[T], Any], decode: Callable[[Any], T]) -> None:
    """Teach mien a foreign class, such as a numpy array, before building machines that hold it.

    `encode` returns any value that mien can already serialise, and `decode` is given that value.
    """
    if not isinstance(cls, type) or cls in NATIVES or cls in (bool, type(None)):
        raise MienError(f"register_codec needs a class that is not built in, not {cls!r}.")
    if not callable(encode) or not callable(decode):
        raise MienError(f"register_codec needs two functions for {cls.__name__}: encode, decode.")
    CODECS[cls] = Codec(encode, decode, immutable=False, built_in=False)
    _layouts.pop(cls, None)
