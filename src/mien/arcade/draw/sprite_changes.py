"""Which entities' sprites are out of date, and when each one's animation began."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

from mien.chart.events import Change
from mien.entity import Entity
from mien.scene import Angle, Clip, Facing, Heading, Position, Sprite, Tint
from mien.scene.timing import entered_at
from mien.world import Owner, World, internals

#: How many removed sprites and clips keep their start tick, in case a rewind brings them back.
MAX_GONE = 4096


class SpriteChanges:
    """The world holds this. A reference from here to the `Sprites` would keep those alive too."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.dirty: set[Entity] = set()
        self._with_sprite: set[Entity] = set()
        self.drawn: set[Entity] = set()
        #: For a child, the owners whose Position or state its sprite depends on; and the reverse.
        self._sources: dict[Entity, list[Entity]] = {}
        self._dependents: dict[Entity, set[Entity]] = {}
        #: For each Sprite and Clip: its image or name, and the ticks of its start and its last add.
        self._arrivals: dict[tuple[Entity, type], tuple[object, int, int]] = {}
        #: The same for removed components, plus the tick of removal, or None if a load did it.
        self._departures = OrderedDict[tuple[Entity, type], tuple[object, int, int, int | None]]()
        self._stops: list[Callable[[], None]] = []
        self._is_observing = False
        self._is_watching_tints = False
        self._stops.append(world.watch(Sprite, self._added, self._removed))
        self._stops.append(world.watch(Clip, self._added, self._removed))
        for kind in (Position, Angle, Facing, Heading, Owner):
            self._stops.append(world.watch(kind, self._mark, self._mark))

    def catch_up(self) -> None:
        """Call before reading `dirty`."""
        inner = internals(self._world)
        inner.sync()
        # Every label that fades gets a new Tint at every tick, so wait until a sprite has one.
        if not self._is_watching_tints and inner.has_both(Sprite, Tint):
            self._is_watching_tints = True
            self._stops.append(self._world.watch(Tint, self._mark, self._mark))

    def close(self) -> None:
        for stop in self._stops:
            stop()

    def set_sources(self, entity: Entity, sources: list[Entity]) -> None:
        for source in self._sources.pop(entity, ()):
            self._dependents[source].discard(entity)
            if not self._dependents[source]:
                del self._dependents[source]
        if sources:
            self._sources[entity] = list(dict.fromkeys(sources))
        for source in sources:
            self._dependents.setdefault(source, set()).add(entity)

    def dependents(self, source: Entity) -> set[Entity]:
        return self._dependents.get(source, set())

    def placing_sprites(self, entities: Sequence[Entity]) -> set[Entity]:
        """Those that are drawn, or that a child's sprite depends on."""
        return self.drawn.intersection(entities) | (self._dependents.keys() & entities)

    def start_of(self, entity: Entity, clip: Clip | None, loops: bool) -> tuple[int, Entity | None]:
        """The tick when its animation began, and the entity whose state says so, if any does."""
        if clip and clip.since is not None:
            return clip.since, None
        kind = Clip if clip else Sprite
        if entered := entered_at(self._world, entity, kind):
            self.follow_states_of(entity)
            return entered
        # Saves lack the tick of an add. A loop counts from 0, so that a load does not shift it.
        if loops or (entity, kind) not in self._arrivals:
            return 0, None
        _, began, _ = self._arrivals[entity, kind]
        return began, None

    def follow_states_of(self, entity: Entity) -> Entity | None:
        """Returns the entity whose machine gives it a Clip."""
        if not self._is_observing:  # observing slows every transition, so start only now
            self._stops.append(self._world.observe(self._on_change))
            self._is_observing = True
        found = internals(self._world).states.declarer(entity, Clip)
        return found and found[0].entity

    def _on_change(self, change: Change) -> None:
        self._mark(change.entity)

    def _added(self, entity: Entity, component: Sprite | Clip) -> None:
        if isinstance(component, Sprite):
            self._with_sprite.add(entity)
        key, tick, restoring = (entity, type(component)), self._world.tick, self._world.restoring
        name = component.name if isinstance(component, Clip) else component.image
        old_name, began, added, removed = self._departures.pop(key, (None, 0, 0, None))
        # A system may add the same clip at every tick, which does not start it again.
        is_renewed = removed == tick and (added >= tick - 1 or isinstance(component, Sprite))
        if old_name != name or began > tick or not (is_renewed or restoring):
            began = 0 if restoring else tick
        self._arrivals[key] = name, began, tick
        self._mark(entity)

    def _removed(self, entity: Entity, component: object) -> None:
        if isinstance(component, Sprite):
            self._with_sprite.discard(entity)
        key = entity, type(component)
        if key in self._arrivals:
            removed = None if self._world.restoring else self._world.tick
            self._departures[key] = *self._arrivals.pop(key), removed
            if len(self._departures) > MAX_GONE and not self._world.restoring:
                self._departures.popitem(last=False)
        self._mark(entity)

    def _mark(self, entity: Entity, component: object = None) -> None:
        """Entities that come and go while nothing draws must not pile up in `dirty`."""
        if entity in self._with_sprite or entity in self.drawn:
            self.dirty.add(entity)
        else:
            self.dirty.discard(entity)
        if entity in self._dependents:
            self.dirty.update(self._dependents[entity])
