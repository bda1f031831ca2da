"""Random calls that are legal in the reference model as it stands."""

from model.charts import EVENTS, A, B, C, Lent, Pause, Senses, Tag, Weather, declarations

#: How often each call is made: anywhere, and in each place.
CALLS = {"send": 12, "change_state": 4, "mutate": 8, "add": 3, "remove": 0.5, "weather": 6}
CALLS |= {"spawn": 2, "spawn_plain": 0.5, "set_owner": 1, "despawn": 1}
DIRECT = {"esper_create": 0.5, "esper_add": 1, "esper_remove": 1}
IN_HOOKS = CALLS | DIRECT | {"fail": 6, "weather": 12}
IN_SYSTEMS = CALLS | DIRECT | {"esper_delete": 0.5, "fail": 0.5}
BETWEEN_TICKS = CALLS | DIRECT | {"step": 35, "save_and_load": 2}
BETWEEN_TICKS |= {"esper_delete": 0.5, "esper_delete_and_query": 0.3}
BETWEEN_TICKS |= {"snapshot": 1.5, "restore": 2}
#: Added in each place, for a play that composes. It binds no child, which no room could hold.
COMPOSING = {"attach": 8, "detach": 3, "change_state": 10, "spawn": 3, "spawn_plain": 2}
#: Added in each place, for a play that pauses. The first two are for a Pause of no state.
PAUSING = {"pause": 0.5, "unpause": 8, "change_state": 14}


class Calls:
    def __init__(self, random, model, machines, composes, pauses):
        self.composes = composes
        self.extra = (COMPOSING if composes else {}) | (PAUSING if pauses else {})
        self.random, self.model, self.machines = random, model, machines
        #: The entities that some call has made an owner, given an owner or bound as a child.
        self.tied = set()

    def make_up(self, weights, in_hook=False):
        """A name and arguments."""
        weights = weights | self.extra if len(weights) > 1 else weights
        while True:
            (name,) = self.random.choices(list(weights), weights.values())
            if call := self._try(name, in_hook):
                return call

    def _try(self, name, in_hook):
        random, model = self.random, self.model
        n, either = random.randrange(1000), random.random() < 0.5
        entity = random.choice([*model.things] or [0])
        thing = model.things.get(entity)
        kinds = [kind for kind in model.components(entity) if kind is not Pause] if entity else []
        # Including those that are yet to be born, and the last few that are gone.
        agent = random.choice([*model.machines][-5:] or [0])
        # Otherwise, what is legal now may not be by the time that the call takes effect.
        is_next = not in_hook and not model.writes
        match name:
            case "step" | "fail" | "snapshot" | "restore" | "reload" | "load_changed":
                return (name,)
            case "save_and_load":
                return name, either
            case "spawn":
                owner = self._owner() if random.random() < 0.35 + 0.3 * self.composes else None
                return (
                    name,
                    {Senses: n},
                    self._starts(may_bind=is_next and not self.composes),
                    owner,
                )
            case "spawn_plain":
                return "spawn", {Tag: n}, {}, self._owner()
            case "set_owner" if entity and not self._is_made_child(entity):
                self.tied.add(entity)
                if thing.owner and either:
                    return name, entity, None
                owner = self._owner()
                # A circle of owners, or owned resources, could not be parked.
                if not self.composes or (owner[0] < entity != model.resources):
                    return name, entity, owner
            case "attach" if is_next and entity and self._has_room(entity):
                return name, entity, *random.choice([*self._starts(may_bind=False).items()])
            case "detach" if agent:
                return name, agent, random.choice(self.machines)
            case "send" if agent:
                return name, agent, random.choice(EVENTS)
            case "change_state" if agent and model.machines[agent]:
                machine = random.choice(model.machines[agent])
                return name, agent, random.choice(machine.descendants())
            case "despawn" if agent:
                return name, entity if entity and either else agent
            case "mutate" if kinds:
                return name, entity, random.choice(kinds), n
            case "add" if entity:
                free = [k for k in (A, B, C, Lent) if k not in model.declared_on(entity)]
                rare = [Weather, *(free if is_next else [])]
                return name, entity, random.choice(rare if n < 200 else [*kinds, Tag]), n
            case "remove" if entity and (
                plain := [
                    k for k in thing.plain if k is not Senses and k not in model.live_on(entity)
                ]
            ):
                if not is_next and self.composes:  # it may be covered by then
                    return None
                return name, entity, random.choice(plain)
            case "pause" if entity and is_next and Pause not in model.declared_on(entity):
                return "add", entity, Pause, 0
            case "pause":
                return "spawn", {Pause: 0}, {}, self._owner()
            case "unpause" if is_next:
                plain = [e for e, other in model.things.items() if Pause in other.plain]
                if plain := [e for e in plain if Pause not in model.live_on(e)]:
                    return "remove", random.choice(plain), Pause
            case "weather":
                return self._weather(n, is_next)
            case "esper_create":
                return name, {Tag: n} if either else {}
            case "esper_add" if entity:
                # Conditions need not see a hook's direct write until the next tick.
                return name, entity, Tag if either or in_hook else Senses, n
            case "esper_remove" if Tag in kinds:
                return name, entity, Tag
            case "esper_delete" if entity and self._goes_quietly(entity):
                # esper keeps the components of an entity that it is yet to delete.
                return name, entity, either or entity == model.resources
            # Whether hooks still see what it had lent is not promised.
            case "esper_delete_and_query" if entity and not self._lends_and_owns_agents(entity):
                return name, entity

    def _weather(self, n, is_next):
        model = self.model
        if model.resources not in model.things:
            return ("make_resources", n) if is_next else None
        present = Weather in model.things[model.resources].plain
        name = self.random.choice(["add", "add", "mutate", "remove"]) if present else "add"
        return name, model.resources, Weather, *([] if name == "remove" else [n])

    def _owner(self):
        """Any entity, or any of its active states. One yet to be born may prove not to be in it."""
        random, model = self.random, self.model
        unborn = [entity for job, entity, *_ in model.writes if job.__name__ == "_be_born"]
        if not (entities := [*model.things, *unborn]):
            return None
        agents = [entity for entity in entities if entity in model.machines]
        entity = random.choice(agents if agents and random.random() < 0.7 else entities)
        self.tied.add(entity)
        states = [s for machine in model.machines.get(entity, ()) for s in machine.descendants()]
        if states and self.composes and random.random() < 0.6:
            return entity, random.choice(states), True
        if entity in model.things:
            states = [state for state in states if state in model.things[entity].ages]
        return entity, random.choice(states) if states and random.random() < 0.6 else None, False

    def _has_room(self, entity):
        """Whether any machine could be attached: it is no child, and its own children are bare."""
        things = self.model.things
        children = [things[host] for host in things[entity].children.values() if host in things]
        is_bare = not any(child.plain or child.nodes for child in children)
        return is_bare and Senses in things[entity].plain and len(self.model.holders(entity)) == 1

    def _starts(self, may_bind):
        """By machine: a first state, values for types declared only once, and bound children."""
        random = self.random
        machines = random.sample(self.machines, random.randint(1, len(self.machines)))
        hosts = self._hosts(machines) if may_bind else {}
        starts = {}
        for machine in machines:
            declared = declarations(machine.tree())
            sole = [d for d in declared if sum(d.kind is other.kind for other in declared) == 1]
            sole = [d for d in sole if d.kind is not Pause]
            starts[machine] = (
                random.choice(machine.descendants()) if random.random() < 0.3 else None,
                {d: random.randrange(1000) for d in sole if random.random() < 0.4},
                {d.child: hosts[d.child] for d in declared if d.child in hosts},
            )
        return starts

    def _hosts(self, machines):
        """By child's name, an entity that has none of its types: for choice, one with a machine."""
        model, hosts = self.model, {}
        declared = declarations(node for machine in machines for node in machine.tree())
        for name in sorted({d.child for d in declared} - {None}):
            lent = {d.kind for d in declared if d.child == name}
            free = [
                entity
                for entity, thing in model.things.items()
                if entity not in hosts.values()
                and lent.isdisjoint({*thing.plain, *model.declared_on(entity)})
            ]
            if free and self.random.random() < 0.7:
                agents = [entity for entity in free if entity in model.machines]
                hosts[name] = self.random.choice(free + 4 * agents)
        self.tied.update(hosts.values())
        return hosts

    def _is_made_child(self, entity):
        return any(name and name not in t.bound for t, name in self.model.holders(entity))

    def _goes_quietly(self, entity):
        """Whether nothing but its own plain children depends on it."""
        children = self.model.things[entity].children.values()
        return self.tied.isdisjoint([entity, *children])

    def _lends_and_owns_agents(self, entity):
        model = self.model
        lends = not self.tied.isdisjoint(model.things[entity].children.values())
        return lends and any(member in model.machines for member in model.family(entity)[1:])
