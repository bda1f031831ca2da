"""Where the instances of a class keep their data, and how to rebuild one without `__init__`."""

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from functools import cache, cached_property, partial
from gc import get_referents
from itertools import compress, repeat
from keyword import iskeyword
from operator import attrgetter, is_
from types import BuiltinFunctionType, FunctionType, MethodType, SimpleNamespace
from typing import Any, TypeVar

import msgspec

from mien.codec.class_defaults import class_defaults, package_of
from mien.codec.fields import (
    ATTRS_HASH,
    derived_of,
    fields_of,
    is_frozen,
    is_named_tuple,
    is_pydantic,
    slots_of,
)
from mien.codec.libraries import LIBRARY_NAMES, learn_libraries
from mien.codec.natives import CODECS, NATIVES, Codec
from mien.codec.refusal import OR_ELSE, Refusal, ask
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
        # An enum's member, or an object with a codec, is stored as one value and has no fields.
        is_one_value = self.codec is not None or self.is_enum
        # The pair that dataclasses and attrs generate goes by position. Our fields go by name.
        self.setstate = not is_one_value and _overrides(cls, "__setstate__", unless=_GENERATED)
        self.getstate = not is_one_value and _overrides(
            cls, "__getstate__", unless=() if self.setstate else _GENERATED
        )
        #: Whether the game's own code says what is stored.
        self.is_custom = (
            self.getstate or self.setstate or bool(self.codec and not self.codec.built_in)
        )
        if not is_one_value:
            self._refuse_if_opaque()
        self.fields = {} if is_one_value or cls in NATIVES else fields_of(cls)
        self.names = tuple(self.fields)
        #: The fields that may hold a file's path.
        self.files: tuple[str, ...] = getattr(cls, "__files__", ())
        #: The attributes that `__post_init__` may set, and those that it is sure to.
        is_opaque = is_one_value or self.is_custom
        self.derived = {} if is_opaque else derived_of(cls)
        self.surely_derived = {} if is_opaque else derived_of(cls, only_certain=True)
        self.slots = slots_of(cls)
        self.has_dict = cls.__dictoffset__ != 0
        #: What each field reads as once it is deleted, if its class has a default. For such a
        #: class, it is not enough to count an instance's attributes.
        self.fallbacks = {
            name: getattr(cls, name)
            for name in self.names
            if name not in self.slots and hasattr(cls, name)
        }
        self.immutable = self._is_immutable()
        #: Whether it has a `cached_property`, which writes even to a frozen instance.
        self.caches = any(
            isinstance(it, cached_property) for base in cls.__mro__ for it in vars(base).values()
        )
        #: Whether a copy may share an instance, if nothing inside that can change.
        self.is_constant = self.immutable and not self.caches
        #: Whether it is a scalar or an enum, which `reachable` does not look inside.
        self.is_atom = self.is_enum or cls in (int, float, str, bytes, type(None))
        #: Whether its attributes or items can be set. A frozen Struct's cannot, though it is
        #: not `immutable`: that is only for the classes whose instances may be `is_constant`.
        self.can_change = not (self.is_atom or self.immutable or is_frozen(cls))
        self.is_library_value = cls in LIBRARY_NAMES or self.base in LIBRARY_NAMES
        #: Whether one that is reached twice must come back as one object. A tuple need not.
        self.has_identity = not self.immutable or not (
            is_one_value or (self.native and not self.is_named_tuple) or package_of(cls) in _ENGINES
        )
        self.checks_loads = hasattr(cls, "__post_load__")
        self.blank = self._blank_maker()
        self.assign = self._assigner()
        #: Whether an instance is nothing but attributes, so that many can be handled at once.
        self.is_record = not (is_one_value or self.native or self.getstate or self.setstate)
        self._expect(self.names)
        is_complete = self.is_record and class_defaults(cls).keys() <= self.fields.keys()
        #: Whether `value.name` can be trusted to read each of its fields.
        self.is_regular = is_complete and self.read is not None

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
        # Expect these names next time, unless two are undeclared: their order could then vary.
        is_new = self.is_record and tuple(found) != self.expected
        if is_new and len(found.keys() - self.fields.keys() - self.derived.keys()) <= 1:
            declared = [name for name in found if name in self.fields and name not in self.slots]
            if declared == [name for name in self.names if name in declared]:
                self._expect(tuple(found))
        return found

    def state(self, value: Any) -> Any:
        """What is stored of an object: its attributes by name, or what `__setstate__` takes."""
        if not (self.getstate or self.setstate):
            return self.attributes(value)
        state = ask(self.cls.__getstate__ if self.getstate else object.__getstate__, value)
        if self.setstate:
            return state
        # Python's default state is None, a dict, or a pair of them for `__dict__` and slots.
        parts = state if type(state) is tuple and len(state) == 2 else (state,)
        if not all(part is None or type(part) is dict for part in parts):
            raise Refusal("its state is not a dict of attributes", "Give it a __setstate__.")
        return {name: item for part in parts if part for name, item in part.items()}

    def decode(self, payload: Any) -> Any:
        """For a class that has a codec."""
        assert self.codec
        if type(value := self.codec.decode(payload)) is not self.cls:
            raise MienError(f"the codec for {self.cls.__name__} returned a {type(value).__name__}.")
        return value

    def declared_values(self, value: Any) -> tuple[Any, ...] | None:
        """The values of its fields, if a quick look shows that it has those and no others."""
        return self.expected_values(value) if self.expected == self.names else None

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
            for name, default in self.fallbacks.items():
                if default is held[-2] is getattr(value, name) and self.was_deleted(name, value):
                    return None
            return values
        return None

    def was_deleted(self, name: str, *values: Any) -> bool:
        """Whether one of them lacks this field, though it has as many attributes as it should.

        That is when its last attribute is an extra one, and holds the field's default. Setting
        the field to what it reads as then adds an attribute, which is taken away again.
        """
        count = len(get_referents(*values))
        for value in values:
            self.assign(value, name, getattr(value, name))
        if len(get_referents(*values)) == count:
            return False
        for value in values:
            if len(get_referents(value)) * len(values) > count:
                object.__delattr__(value, name)
        return True

    def hold_only_fields(self, values: Sequence[Any], columns: Iterable[list[Any]]) -> bool:
        """Whether instances whose fields read as `columns` have just those, in order."""
        if not self.has_dict:
            return True
        held = get_referents(*values)
        step = len(self.names) + 1
        if len(held) == len(values) * step and (
            all(all(map(is_, held[at::step], it)) for at, it in enumerate(columns))
            and not self._any_deleted(values, held[step - 2 :: step])
            if self.fallbacks
            else dict not in set(map(type, held))
        ):
            return True
        all_have_dicts = len(held) == 2 * len(values) and set(map(type, held[::2])) == {dict}
        read: Callable[[Any], Any] = vars if all_have_dicts else self.attributes
        return set(map(tuple, map(read, values))) == {self.names}

    def _any_deleted(self, values: Sequence[Any], last_attributes: list[Any]) -> bool:
        return any(
            self.was_deleted(name, *compress(values, map(is_, last_attributes, repeat(default))))
            for name, default in self.fallbacks.items()
        )

    def _expect(self, names: tuple[str, ...]) -> None:
        """Set the attributes that the next instance probably has, for `expected_values`."""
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
            and not iskeyword(name)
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
            sealed = not self.has_dict or package_of(self.cls) in _ENGINES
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
        if not self.has_dict:  # then no attribute can be stored under a property's name
            computed &= self.fields.keys()
        if not struct and not is_pydantic(cls) and computed <= {"__dict__", "__weakref__"}:
            return object.__setattr__ if _overrides(cls, "__setattr__") else setattr
        store = msgspec.structs.force_setattr if struct else object.__setattr__

        def assign(value: Any, name: str, item: Any) -> None:
            if name in computed or ((struct or is_pydantic(cls)) and name not in self.slots):
                vars(value)[name] = item
            else:
                store(value, name, item)

        return assign

    def _refuse_if_opaque(self) -> None:
        cls = self.cls
        package = package_of(cls)
        name = cls.__name__ if package in {"builtins", "__main__"} else f"{package}.{cls.__name__}"
        what = f"{'an' if name.lstrip('_').lower().startswith(tuple('aeiou')) else 'a'} {name}"
        if issubclass(cls, FunctionType | MethodType | BuiltinFunctionType | partial):
            raise Refusal("a function", "Register it with mien.asset(name, function).")
        if cls is object:
            raise Refusal("a bare object()", "Use an enum, or register it with mien.asset().")
        bases = cls.__mro__[:-1]
        for base in bases:
            if remedy := _OWN_REMEDIES.get(f"{package_of(base)}.{base.__name__}"):
                raise Refusal(what, f"{remedy}.")
        engine = any(package_of(base) in _ENGINES for base in bases)
        if engine and self.base is not tuple and (package in _ENGINES or not self.getstate):
            raise Refusal(what, OR_ELSE)
        special = any(_overrides(cls, m) for m in ("__reduce__", "__reduce_ex__", "__del__"))
        hidden = any(_hides_data(base) for base in bases if base not in self.base.__mro__)
        if hidden or (special and not self.getstate):
            raise Refusal(what, f"Hold plain data, or call mien.register_codec for it. {OR_ELSE}")


def _overrides(cls: type, method: str, unless: Collection[str] = ()) -> bool:
    """Whether a class other than the built-in containers and Struct defines the method."""
    owner = next((base for base in cls.__mro__ if method in vars(base)), object)
    return not (
        owner in (object, SimpleNamespace, *NATIVES)
        or owner.__module__
        in {"collections", "msgspec._core", "pydantic.main", "pydantic.root_model"}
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
    """Only calling its class makes a Struct, so call a subclass with no `__post_init__`."""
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
_refused: set[type] = set()
#: Caches by class. `register_codec` removes its class from each.
CODEC_CACHES: list[dict[type, Any]] = [_layouts]


def layout_of(cls: type) -> Layout:
    if cls not in _layouts:
        learn_libraries()
        _layouts[cls] = Layout(cls)
    return _layouts[cls]


def find_layout(cls: type) -> Layout | None:
    """As `layout_of`, but None for a class that is refused."""
    try:
        return None if cls in _refused else layout_of(cls)
    except Refusal:
        _refused.add(cls)
        return None


@cache
def shared_defaults(cls: type) -> tuple[str, ...]:
    """The defaults in the class body that can change, and so would change for every instance."""
    own = getattr(cls, "__dataclass_fields__", ())  # each instance is given these
    kinds = {name: type(value) for name, value in class_defaults(cls).items() if name not in own}
    return tuple(n for n, kind in kinds.items() if (it := find_layout(kind)) and it.can_change)


def check_defaults(value: object) -> None:
    """Refuse an object that uses one of its class's `shared_defaults` for want of its own."""
    cls: type = type(value)
    for name in shared_defaults(cls):
        if getattr(value, name) is class_defaults(cls)[name]:
            raise Refusal(
                "one object in the class body, which every instance shares and no save would have",
                f"Set self.{name} in __init__, or use a dataclass and field(default_factory=...). "
                "If it is a constant, annotate it ClassVar.",
                f".{name}",
            )


def register_codec(cls: type[T], encode: Callable[[T], Any], decode: Callable[[Any], T]) -> None:
    """Teach mien a foreign class, before building machines that hold it.

    `encode` returns any value that mien can already serialise, and `decode` is given that value.
    """
    if not isinstance(cls, type) or cls in {*NATIVES, bool, type(None)} - LIBRARY_NAMES.keys():
        raise MienError(f"register_codec needs a class that is not built in, not {cls!r}.")
    if not callable(encode) or not callable(decode):
        raise MienError(f"register_codec needs two functions for {cls.__name__}: encode, decode.")
    CODECS[cls] = Codec(encode, decode, immutable=False, built_in=False)
    for table in CODEC_CACHES:
        table.pop(cls, None)
    _refused.discard(cls)
