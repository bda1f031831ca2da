"""Which entities' sprites are out of date, and since when each has played its clip."""

from collections import OrderedDict
from collections.abc import Callable

from mien.chart.events import Change
from mien.entity import Entity
from mien.scene import Angle, Clip, Facing, Heading, Position, Sprite, Tint
from mien.scene.timing import entered_at
from mien.world import Owner, World

DRAWN = Position, Sprite, Clip, Tint, Angle, Facing, Heading, Owner
#: How many entities that have gone to remember the clips of, should a rewind bring them back.
MAX_GONE = 4096


class Changes:
    """The world holds this, so it must not lead to the `Sprites`, which could then never go."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.entities: set[Entity] = set()
        #: Those that have a `Sprite` component, and those that are being drawn.
        self._visible: set[Entity] = set()
        self.drawn: set[Entity] = set()
        #: For a child, the owners that it takes its place or its clock from; and the reverse.
        self._leaders: dict[Entity, list[Entity]] = {}
        self._followers: dict[Entity, set[Entity]] = {}
        #: By entity and type: its name, the tick when it began, and when it was last added.
        self._arrivals: dict[tuple[Entity, type], tuple[object, int, int]] = {}
        #: The same, with the tick when it went unless a load took it.
        self._departures = OrderedDict[tuple[Entity, type], tuple[object, int, int, int | None]]()
        self._stops: list[Callable[[], None]] = []
        self._is_observing = False
        self._stops += [world.watch(kind, self._added, self._removed) for kind in DRAWN]

    def close(self) -> None:
        for stop in self._stops:
            stop()

    def follow(self, entity: Entity, leaders: list[Entity]) -> None:
        for leader in self._leaders.pop(entity, ()):
            self._followers[leader].discard(entity)
            if not self._followers[leader]:
                del self._followers[leader]
        if leaders:
            self._leaders[entity] = list(dict.fromkeys(leaders))
        for leader in leaders:
            self._followers.setdefault(leader, set()).add(entity)

    def followers(self, leader: Entity) -> set[Entity]:
        return self._followers.get(leader, set())

    def start_of(self, entity: Entity, clip: Clip | None, loops: bool) -> tuple[int, Entity | None]:
        """The tick when its animation began, and the entity whose state says so, if any does."""
        if clip and clip.since is not None:
            return clip.since, None
        kind = Clip if clip else Sprite
        if entered := entered_at(self._world, entity, kind):
            if not self._is_observing:  # it slows every transition, so wait until it can matter
                self._stops.append(self._world.observe(self._on_change))
                self._is_observing = True
            return entered
        # No save has the tick of its arrival, and a loop can do without it.
        return 0 if loops else self._arrivals.get((entity, kind), (None, 0, 0))[1], None

    def _on_change(self, change: Change) -> None:
        self._mark(change.entity)

    def _added(self, entity: Entity, component: object) -> None:
        if isinstance(component, Sprite):
            self._visible.add(entity)
        if isinstance(component, Sprite | Clip):
            key, tick = (entity, type(component)), self._world.tick
            name = component.name if isinstance(component, Clip) else component.image
            was, came, added, went = self._departures.pop(key, (None, 0, 0, None))
            # A system may add the same clip at every tick, which does not start it again.
            is_renewed = went == tick and (added >= tick - 1 or isinstance(component, Sprite))
            if was != name or came > tick or not (is_renewed or self._world.restoring):
                came = 0 if self._world.restoring else tick
            self._arrivals[key] = name, came, tick
        self._mark(entity)

    def _removed(self, entity: Entity, component: object) -> None:
        if isinstance(component, Sprite):
            self._visible.discard(entity)
        if (key := (entity, type(component))) in self._arrivals:
            went = None if self._world.restoring else self._world.tick
            self._departures[key] = *self._arrivals.pop(key), went
            if len(self._departures) > MAX_GONE and not self._world.restoring:
                self._departures.popitem(last=False)
        self._mark(entity)

    def _mark(self, entity: Entity) -> None:
        """Entities that come and go while nothing draws must not pile up here."""
        if entity in self._visible or entity in self.drawn:
            self.entities.add(entity)
        else:
            self.entities.discard(entity)
        self.entities.update(self._followers.get(entity, ()))
