"""The shape of a save, and its bytes. docs/save-format.md describes it for readers."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from mien.errors import MienError

#: Each version has only added to the one before, so one reader serves them all.
VERSION = 4
MAX_BYTES = 256 * 2**20
#: The `$ref` of a field that holds `world.random` itself.
RANDOM = "random"

Count = Annotated[int, Meta(ge=0, le=2**53)]
Ticks = Annotated[int, Meta(ge=-(2**53), le=2**53)]
#: Trees from the codec, by entity.
Table = dict[int, Any]
#: A tree that stands alone, and its shared parts.
Value = tuple[Any, list[Any]]


class Part(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Left(Part):
    leaves: list[str]
    elapsed: dict[str, Count] = {}


class SavedState(Part):
    name: str
    #: The state that it is inside. A load needs it to tell a moved state from a damaged save.
    parent: str | None = None
    since: dict[int, Count] = {}
    left: dict[int, Left] = {}
    #: For a step of a sequence that goes by its number: the names of its hooks.
    hooks: str | None = None


class SavedDeclaration(Part):
    type: str
    states: list[str]
    child: str | None = None
    parked: Table = {}
    starting: Table = {}
    interrupted: dict[str, Table] = {}
    #: The object that the states declared.
    template: Value | None = None
    #: The states that declare it once a Migration has moved or removed it. Never in a file.
    homes: list[str] | None = None


class SavedTransition(Part):
    source: str
    targets: list[str]
    trigger: str
    #: None for a timer that has fired.
    due: dict[int, Ticks | None] = {}
    held: dict[int, Ticks] = {}
    interrupted: dict[str, dict[int, Ticks | None]] = {}
    buffered: Table = {}
    #: A digest of its conditions, if nothing else tells it from another.
    code: str = ""


class Behaviour(Part):
    """All the entities that have the same machines."""

    machines: list[str]
    states: list[SavedState]
    declarations: list[SavedDeclaration] = []
    transitions: list[SavedTransition] = []
    children: dict[str, dict[int, Count]] = {}
    #: Those of `machines` that came after the spawn.
    attached: list[str] = []
    #: By type: the entities' own components that those machines have covered.
    covered: dict[str, Table] = {}
    #: The machines whose states a Migration has renamed or removed. Never in a file.
    migrated: list[str] = []


class Game(Part):
    version: int
    #: The names in its Migration, which therefore do not apply to this save.
    migrated: list[str] = []


class Resources(Part):
    entity: int | None = None
    types: list[str] = []
    machines: list[str] = []


class Save(Part):
    format: str
    version: int
    game: Game
    tick: Count
    rate: float
    next_entity: Annotated[int, Meta(ge=1, le=2**53)]
    resources: Resources
    entities: list[Annotated[int, Meta(ge=1)]]
    components: dict[str, Table]
    behaviours: list[Behaviour]
    shared: list[Any]
    random: Any
    #: How many steps were spent in pauses, which `tick` does not count.
    paused_steps: Count = 0
    #: By "Type.field": the kinds of value that it held against its annotation.
    misfits: dict[str, list[str]] = {}
    note: str = ""


class _Header(Struct):
    format: Any = None
    version: Any = None


_decoder = msgspec.json.Decoder(Save)


def parse(data: bytes | str) -> Save:
    if not isinstance(data, bytes | bytearray | memoryview | str):
        raise MienError(
            f"loads() takes the bytes from dumps(), not {data!r:.60}. For a file, load(). "
            "For a snapshot, world.restore()."
        )
    check_size(len(data))
    try:
        text = data.removeprefix("\ufeff") if isinstance(data, str) else str(data, "utf-8-sig")
        try:
            save = _decoder.decode(text)
        except msgspec.ValidationError:
            _check_header(msgspec.json.decode(text, type=_Header))
            raise
        _check_header(save)
    except UnicodeError:
        raise MienError("This is not a mien save: it is not UTF-8 text.") from None
    except MemoryError:
        raise MienError("There is not enough memory to read this save.") from None
    except RecursionError:
        raise MienError("This save is nested too deep to be one that mien wrote.") from None
    except msgspec.DecodeError as error:
        raise MienError(f"This save is damaged, or is not a mien save: {error}.") from None
    return save


def timer_name(timer: SavedTransition) -> str:
    """The name by which a Migration removes it, such as `guard.hurt -> guard.patrol`."""
    return f"{timer.source} -> {', '.join(timer.targets)}"


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise MienError(f"This save is over the limit of {MAX_BYTES // 2**20} MiB.")


def _check_header(header: _Header | Save) -> None:
    if header.format != "mien":
        raise MienError('This is not a mien save: it does not have "format": "mien".')
    if header.version not in range(1, VERSION + 1):
        raise MienError(
            f"This save has format version {header.version!r:.20}, and this mien reads versions "
            f"up to {VERSION}. If a newer mien wrote it, upgrade."
        )
