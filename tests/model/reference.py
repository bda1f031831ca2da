"""What a World should do, written the slow and obvious way, with none of mien's code."""

from collections import deque
from contextlib import contextmanager, nullcontext
from copy import deepcopy

from model.charts import Aim, Arrow, Finished, Pause, Senses, Weather, declarations
from model.thing import Thing, defaults, earlier_than, enters_once, stays_inside

SYSTEMS = ["first system", "second system"]
PAUSED_SYSTEMS = ["system for all times", "system for pauses"]


class Boom(Exception):
    """What user code raises."""


class Endless(Exception):
    """Pass-throughs are going round in a circle."""


class Model:
    """`user(what, entity, event)` stands for every hook, action and system.

    `world_wide` is a machine for the resources, or None. Its first hooks are not told to `user`.
    """

    def __init__(self, user, world_wide):
        self.things, self.tick, self.resources = {}, 0, None
        self.next_id, self.steps = 1, 0
        #: In a paused step, the machines that go on, by entity. Otherwise None.
        self.going = None
        #: By entity, from the call to `spawn` on.
        self.machines, self.ever_used = {}, []
        self.doomed, self.writes, self.passing = deque(), deque(), deque()
        self.caused, self.inbox, self.parking = deque(), deque(), deque()
        #: The things that are out of `things`, each with the tick when it left.
        self.parked = {}
        self.outbox = self.caused
        #: Whether the call raises, and whether an `add` that found its type parked is a reason.
        self.failed = self.refused = False
        #: The thing whose exit hook is running.
        self.leaving = None
        self.user = lambda *call: None
        if world_wide:
            self.resources = self.spawn({Senses: 0}, {world_wide: (None, {}, {})})
            self.settle()
        self.user = user

    def copy(self):
        """Between calls. The charts and `user` are shared."""
        nodes = [node for m in self.ever_used for node in m.tree()]
        shared = [self.user, *nodes, *(arrow for node in nodes for arrow in node.arrows)]
        return deepcopy(self, {id(part): part for part in shared})

    def _new_id(self):
        self.next_id += 1
        return self.next_id - 1

    def holders(self, entity):
        """Each thing whose states may put components on an entity, and the child that it is."""
        found = [(self.things[entity], None)]
        for thing in self.things.values():
            found += [(thing, name) for name, host in thing.children.items() if host == entity]
        return found

    def declared_on(self, entity):
        return {
            declared.kind
            for thing, child in self.holders(entity)
            for declared in declarations(thing.nodes)
            if declared.child == child
        }

    def live_on(self, entity):
        """By type: the thing whose state has put it on an entity, and the declaration."""
        return {
            declared.kind: (thing, declared)
            for thing, child in self.holders(entity)
            for declared in thing.live().values()
            if declared.child == child
        }

    def components(self, entity):
        live = {kind: thing.data[d] for kind, (thing, d) in self.live_on(entity).items()}
        return self.things[entity].plain | live

    def readable(self, entity):
        """What a parameter gets: the entity's live component, else a resource."""
        shared = self.components(self.resources) if self.resources in self.things else {}
        return shared | self.components(entity)

    def owned_by(self, entity):
        return sorted(e for e, t in self.things.items() if t.owner and t.owner[0] == entity)

    def family(self, entity):
        """An entity, then what it owns, then what those own."""
        family = [entity]
        for member in family:
            family += [owned for owned in self.owned_by(member) if owned not in family]
        return family

    def has_lapsed(self, entity):
        """Whether its owner is gone, or is not in the state that it lasts for."""
        thing = self.things[entity]
        owner, state = thing.owner or (entity, None)
        if owner not in self.things or not state:
            return owner not in self.things
        return state not in (self.things[owner].nodes if thing.is_kept else self.things[owner].ages)

    def park_all(self):
        for entity in sorted(self.things):
            self._park(entity)

    def unpark(self, entities):
        for entity in entities:
            thing, left_at = self.parked.pop(entity)
            thing.streaks = {a: since + self.tick - left_at for a, since in thing.streaks.items()}
            thing.seen, self.things[entity] = set(), thing

    def _is_out(self, thing):
        """Whether it is kept for a state that its owner is not in."""
        owner, state = thing.owner or (None, None)
        owner = self.things.get(owner) or self.parked.get(owner, [None])[0]
        return thing.is_kept and owner and state in owner.nodes and state not in owner.ages

    def _park(self, entity):
        if entity in self.things and self._is_out(self.things[entity]):
            for member in self.family(entity):
                self.parked[member] = self.things.pop(member), self.tick

    def _parked_family(self, family, even_in_rooms):
        for member in family:
            family += [
                entity
                for entity, (thing, _) in self.parked.items()
                if thing.owner[0] == member and entity not in family
                if even_in_rooms or not self._is_out(thing)
            ]
        return family

    def _end_parked(self, entities):
        for member in self._parked_family(list(entities), even_in_rooms=True):
            self.parked.pop(member, None)

    def make_children(self, entity):
        thing = self.things[entity]
        for name in sorted({d.child for d in declarations(thing.nodes)} - {None, *thing.children}):
            thing.children[name] = self._new_id()
            self.things[thing.children[name]] = Thing({}, owner=(entity, None))

    # The calls that user code makes.

    def spawn(self, plain, starts, owner=None):
        """`starts` has, by machine, a first state, starting values and bound children."""
        entity = self._new_id()
        self._name_as_owner(owner)
        if starts:
            self.machines[entity] = list(starts)
            self.ever_used += starts
        self.writes.append((self._be_born, entity, plain, starts, owner))
        return entity

    def make_resources(self, n):
        self.resources = self.spawn({}, {})
        self.writes.append((lambda e: self.things[e].plain.update({Weather: n}), self.resources))

    def despawn(self, entity):
        self.writes.append((self._die, entity))

    def attach(self, entity, machine, start):
        self.ever_used.append(machine)
        self.writes.append((self._attach, entity, machine, start))

    def detach(self, entity, machine):
        self.writes.append((self._detach, entity, machine))

    def add(self, entity, kind, n):
        holder, _ = self.live_on(entity).get(kind, (None, None))
        if holder and holder is self.leaving:
            self.mutate(entity, kind, n)
        else:
            self.writes.append((self._add, entity, kind, n))

    def remove(self, entity, kind):
        self.writes.append((lambda _: self.things[entity].plain.pop(kind, None), entity))

    def set_owner(self, entity, owner):
        """Adds an `Owner`, or with None removes it."""
        self._name_as_owner(owner)
        self.writes.append((self._set_owner, entity, owner))

    def _name_as_owner(self, owner):
        """Which counts as a write to it, and so puts off its parking."""
        self.writes += [(lambda _: None, owner[0])] if owner else []

    def send(self, entity, event):
        self.outbox.append((self._deliver, entity, event))

    def change_state(self, entity, state):
        if entity not in self.parked:
            self.outbox.append((self._force, entity, state))

    def mutate(self, entity, kind, n):
        holder, declared = self.live_on(entity).get(kind, (None, None))
        if holder:
            holder.data[declared] = n
        else:
            self.things[entity].plain[kind] = n

    def esper_create(self, components):
        self.things[self._new_id()] = Thing(dict(components))

    def esper_add(self, entity, kind, n):
        self.things[entity].plain[kind] = n

    def esper_remove(self, entity, kind):
        del self.things[entity].plain[kind]

    def esper_delete(self, entity, immediate):
        """For an entity whose going runs no hooks, so that it is no matter when it is noticed."""
        for member in self.family(entity):
            del self.things[member]
            self._end_parked([member])

    def esper_delete_and_query(self, entity):
        del self.things[entity]
        self._end_parked([entity])
        self.doomed += [(self._die, owned, True) for owned in self.owned_by(entity)]

    def fail(self):
        raise Boom

    def step(self):
        for thing in self.things.values():
            thing.seen = set(thing.ages)
        is_paused = any(Pause in t.plain for t in self.things.values()) or self._pausing_machines()
        self.outbox, finished = self.inbox, False
        with self._going_on():
            for system in PAUSED_SYSTEMS if is_paused else SYSTEMS:
                self.user(system)
                self.settle()
            finished = True
        self.settle()
        self.outbox = self.caused
        self.steps += finished
        self.going = self._pausing_machines() if is_paused else None
        if finished and is_paused:
            for entity, machines in self.going.items():
                self.things[entity].pass_paused_step(machines)
        elif finished:
            # A pause that a system has just begun lasts its whole time in paused steps.
            for entity, machines in self._pausing_machines().items():
                self.things[entity].put_off(machines)
            self.tick += 1
            for thing in self.things.values():
                thing.ages = {node: age + 1 for node, age in thing.ages.items()}
        self._empty_inbox()
        if finished:
            for entity in sorted(self.things):
                self.caused.append((self._poll, entity))
                self.settle()
            for entity in sorted(self.going if is_paused else filter(self._due, self.things)):
                with self._going_on():
                    while due := self._due(entity):
                        self._fire_due(entity, due)
                        self.settle()
                self.settle()

    def _pausing_machines(self):
        """By entity, the machines that have an active state whose Pause is live."""
        found = {}
        for entity, thing in self.things.items():
            for declared in thing.live().values():
                host = thing.children.get(declared.child, entity)
                if declared.kind is Pause and host in self.things:
                    states = [node for node in thing.ages if declared in node.declares]
                    found.setdefault(entity, set()).update(node.machine for node in states)
        return found

    def _goes_on(self, entity, arrow):
        going = self.going
        return going is None or arrow.source.machine.name in map(str, going.get(entity, ()))

    def _empty_inbox(self):
        """A system's `change_state` never takes an entity out of where an event has just put it."""
        by_events = set()
        while self.inbox:
            job, entity, detail = command = self.inbox.popleft()
            if job == self._force and entity in self.things and detail in self.things[entity].nodes:
                thing = self.things[entity]
                around = next(node for node in (detail, *detail.ancestors()) if node in thing.ages)
                if any((entity, node) in by_events for node in around.descendants()):
                    continue
            before = {entity: dict(thing.ages) for entity, thing in self.things.items()}
            seen = {entity: set(thing.seen) for entity, thing in self.things.items()}
            self.caused.append(command)
            self.settle()
            for other in (before.keys() & self.things) - (
                {entity} if job == self._force else set()
            ):
                ages = self.things[other].ages.items()
                by_events |= {(other, n) for n, age in ages if before[other].get(n) != age}
                if self.going is not None:  # no state ages, so one entered again may be as old
                    again = seen[other] - self.things[other].seen
                    by_events |= {(other, n) for n, _ in ages if n in again}

    def settle(self):
        for _ in range(80):
            if not (
                queue := self.doomed or self.writes or self.passing or self.caused or self.parking
            ):
                return
            job, entity, *arguments = queue.popleft()
            if job == self._die and entity in self.parked:
                self._end_parked([entity])
            if entity in self.things or job == self._be_born:
                with self._going_on():
                    job(entity, *arguments)
        raise Endless

    @contextmanager
    def _going_on(self):
        try:
            yield
        except Boom:
            self.failed = True

    def _be_born(self, entity, plain, starts, owner):
        thing = self.things[entity] = Thing(dict(plain))
        self._set_owner(entity, owner)
        thing.nodes = [node for machine in starts for node in machine.tree()]
        for _, values, bound in starts.values():
            thing.starts |= values
            thing.children |= bound
        thing.bound = set(thing.children)
        self.make_children(entity)
        firsts = {machine: first or defaults(machine)[0] for machine, (first, *_) in starts.items()}
        self._perform(entity, [Arrow("", m, [Aim(first)]) for m, first in firsts.items()])

    def _add(self, entity, kind, n):
        """Only attached machines leave room for an entity's own component of a parked type."""
        is_reserved = any(
            child or machine.name not in thing.attached
            for thing, child in self.holders(entity)
            for machine in thing.nodes
            if not machine.parent
            if any(d.key == (child, kind) for d in declarations(machine.tree()))
        )
        if is_reserved and kind not in self.live_on(entity):
            self.failed = self.refused = True
        else:
            self.mutate(entity, kind, n)

    def _set_owner(self, entity, owner):
        thing = self.things[entity]
        thing.owner, thing.is_kept = owner and owner[:2], bool(owner and owner[2])
        if self.has_lapsed(entity):
            self.doomed.append((self._die, entity, True))
        elif self._is_out(thing):
            self.parking.append((self._park, entity))

    def _attach(self, entity, machine, start):
        self._detach(entity, machine)
        if not (thing := self.things.get(entity)):
            return
        first, values, _ = start
        thing.forget_unused()
        thing.nodes = [*thing.nodes, *machine.tree()]
        thing.starts |= values
        thing.attached.add(machine.name)
        self.machines[entity] = [*self.machines.get(entity, ()), machine]
        self.make_children(entity)
        self._perform(entity, [Arrow("", machine, [Aim(first or defaults(machine)[0])])])

    def _detach(self, entity, machine, regardless=False):
        thing = self.things[entity]
        if machine not in thing.nodes:
            return
        gone = set(machine.tree())
        for node in reversed(thing.active()):
            with self._going_on() if regardless else nullcontext():
                self._run_exit_hooks(entity, gone & {node})
        thing.ages = {node: age for node, age in thing.ages.items() if node not in gone}
        thing.nodes = [node for node in thing.nodes if node not in gone]
        thing.seen -= gone
        thing.attached.discard(machine.name)
        thing.start_live_data()
        thing.forget_unused()
        self.machines[entity] = [other for other in self.machines[entity] if other is not machine]
        ended = {(entity, node) for node in gone}
        self._end_parked(e for e, (other, _) in self.parked.items() if other.owner in ended)
        names = {declared.child for declared in declarations(thing.nodes)}
        going = [e for e in self.owned_by(entity) if self.things[e].owner in ended]
        for name in sorted(thing.children.keys() - names):
            host = thing.children.pop(name)
            going += (
                [host] if host in self.things and self.things[host].owner == (entity, None) else []
            )
            thing.bound.discard(name)
        for member in going:
            if member in self.things:
                self._die(member, regardless=True)

    def _finish(self, entity, node):
        thing = self.things[entity]
        if node in thing.ages and thing.has_finished(node):
            arrows = [a for a in node.arrows if a.event is Finished and self._is_open(entity, a)]
            if arrows:
                self._perform(entity, arrows[:1])
            if not node.parent:
                self._detach(entity, node, regardless=True)

    def _die(self, entity, regardless=False):
        """Only an error in its own hooks can keep an entity, and not if its owner has let it go."""
        family = self.family(entity)
        for member in family:
            for node in reversed(self.things[member].active()):
                with self._going_on() if regardless or member != entity else nullcontext():
                    self._run_exit_hooks(member, [node])
        for member in family:
            del self.things[member]
        self._end_parked(family)

    def _force(self, entity, state):
        if state in self.things[entity].nodes and state not in self.things[entity].ages:
            self._perform(entity, [Arrow("", state.ancestors()[-1], [Aim(state)])])

    def _deliver(self, entity, event):
        thing = self.things[entity]
        arrows = [a for a in thing.arrows("event") if issubclass(event, a.event)]
        enabled = [arrow for arrow in arrows if self._is_open(entity, arrow)]
        if early := [arrow for arrow in arrows if arrow.buffers and not thing.is_due(arrow)]:
            thing.buffered |= {arrow: event for arrow in thing.offered(enabled) if arrow in early}
        self._fire(entity, enabled, event)

    def _poll(self, entity):
        """A pass-through that is still active, as after an error, is tried again here."""
        thing, enabled = self.things[entity], []
        now = self.tick if self.going is None else self.steps
        for arrow in thing.arrows("condition", "none"):
            if not self._goes_on(entity, arrow):
                continue
            if arrow.source in thing.seen and (arrow.conditions or not stays_inside(arrow)):
                if not is_turn(entity, now, arrow.every or 1):
                    continue
                if not self._holds(entity, arrow):
                    thing.streaks.pop(arrow, None)
                    continue
                since = thing.streaks.setdefault(arrow, self.tick - 1)
                kept = filter(thing.skips, earlier_than(arrow))
                yields = enters_once(arrow) or arrow.trigger == "none"
                if yields and any(self._holds(entity, other) for other in kept):
                    continue
                if self.tick - since >= (arrow.held or 1) and thing.is_due(arrow):
                    enabled.append(arrow)
        self._fire(entity, enabled)

    def _pass(self, entity, states):
        thing = self.things[entity]
        arrows = thing.arrows("condition", "none", even_skipped=True)
        arrows = [arrow for arrow in arrows if arrow.source in states and not arrow.held]
        if chosen := thing.select([arrow for arrow in arrows if self._is_open(entity, arrow)]):
            done = {node for arrow in chosen for node in (arrow.source, *thing.exit_set(arrow))}
            self._perform(entity, chosen)
            self.passing.append((self._pass, entity, states - done))

    def _due(self, entity):
        """The timers whose time is up, and the arrows whose events have waited long enough."""
        thing = self.things.get(entity)
        arrows = [*thing.arrows("timer"), *thing.buffered] if thing else []
        return [a for a in arrows if thing.is_due(a) and self._goes_on(entity, a)]

    def _fire_due(self, entity, due):
        """Buffered events go one at a time, before any timer."""
        thing = self.things[entity]
        if thing.buffered.keys().isdisjoint(due):
            return self._fire(entity, due)
        arrow = next(a for n in thing.inner_first() for a in n.arrows if a.buffers and a in due)
        event = thing.buffered.pop(arrow)
        self._fire(entity, [arrow] if self._holds(entity, arrow) else [], event)

    def _holds(self, entity, arrow):
        components = self.readable(entity) if arrow.conditions else {}
        return all(components.get(kind, 0) >> bit & 1 for kind, bit in arrow.conditions)

    def _is_open(self, entity, arrow):
        return self.things[entity].is_due(arrow) and self._holds(entity, arrow)

    def _fire(self, entity, enabled, event=None):
        if enabled:
            self._perform(entity, self.things[entity].select(enabled), event)

    def _run_exit_hooks(self, entity, exits, event=None):
        for node in reversed(self.things[entity].active()):
            if node in exits and node.hooked:
                self.leaving = self.things[entity]
                try:
                    self.user(f"exit {node}", entity, event)
                finally:
                    self.leaving = None

    def _hand_over(self, entity, exits):
        written = {other for _, other, *_ in (*self.writes, *self.parking)}
        written |= {other for job, other, _ in self.passing if job == self._finish}
        for owned in self.owned_by(entity):
            thing = self.things[owned]
            if thing.owner[1] not in exits:
                continue
            if not thing.is_kept:
                self.doomed.append((self._die, owned, True))
            elif not self._is_out(thing):  # the state was left and entered again
                continue
            elif written.isdisjoint(self.family(owned)):
                self._park(owned)
            else:
                self.parking.append((self._park, owned))
        back = [
            e for e, (t, _) in self.parked.items() if t.owner[0] == entity and not self._is_out(t)
        ]
        self.unpark(self._parked_family(back, even_in_rooms=False))

    def _perform(self, entity, arrows, event=None):
        thing = self.things[entity]
        exits = set().union(*map(thing.exit_set, arrows))
        self._run_exit_hooks(entity, exits, event)
        entered, resumed = thing.swap(arrows)
        self._hand_over(entity, exits)
        if passing := {n for n in entered if any(a.trigger == "none" for a in n.arrows)}:
            self.passing.append((self._pass, entity, passing))
        finals = [node for node in entered if node.final]
        for node in thing.inner_first():
            inside = node.descendants() if node.parallel else node.children
            if any(final in inside for final in finals) and thing.has_finished(node):
                self.passing.append((self._finish, entity, node))
        calls = [f"do {arrow.name}" for arrow in arrows if arrow.acts]
        calls += [f"enter {node}" for node in entered if node.hooked]
        asking = [a for node in entered if node not in resumed for a in node.arrows if a.asks]
        calls += [f"ask {arrow.name}" for arrow in asking if not arrow.asks_late]
        for what in calls:
            with self._going_on():
                self.user(what, entity, event)


def is_turn(entity, tick, period):
    """Which tick is whose is mien's own choice, but saves and replays depend on it."""
    return (tick + entity * 2654435769 % 2**32 * period // 2**32) % period == 0
