"""What a reload, or a load into changed machines, does to the whole reference model."""

from model.carrying import carried
from model.charts import declarations
from model.matching import Matching, Unclear


class Change:
    """Works it out on a copy, `after`. `old` and `new` are two versions of one machine."""

    def __init__(self, model, old, new, is_reload):
        model = model.copy()
        self._parked = set(model.parked)
        model.unpark(self._parked)
        self.before, self.old, self.new, self.is_reload = model, old, new, is_reload
        #: What a load's Migration lists.
        self.renamed, self.removed = {}, set()
        #: Those of `removed` without which the load must fail.
        self.needed = set()
        #: Whether a reload must fail.
        self.is_refused = False
        if not is_reload:
            renamed = [node for node in new.tree() if node.former_name not in (None, node.name)]
            self.renamed = {f"{new}.{node.former_name}": node.path for node in renamed}
        self._match()
        while not is_reload and (losses := self._losses() - self.removed):
            self.removed |= losses
            self._match()
        self._check_hosts()
        self.is_refused |= is_reload and self._displaces_data()

        self.after = after = model.copy()
        after.ever_used.append(new)
        for entity, machines in after.machines.items():
            after.machines[entity] = [new if machine is old else machine for machine in machines]
        for entity, match in self.matchings.items():
            after.things[entity] = carried(after.things[entity], match)
        #: The entities that go, with no hooks.
        self.gone = {member for first in self._let_go() for member in after.family(first)}
        for entity in sorted(self.matchings):
            next_id = after.next_id
            after.make_children(entity)
            if entity in self.gone and after.next_id != next_id:
                raise Unclear("an entity that goes may use up ids for its children")
        self.is_refused |= is_reload and any(after.things[e].is_kept for e in self.gone)
        for entity in self.gone:
            del after.things[entity]
        for thing in after.things.values():
            if any(thing.has_finished(node) for node in thing.nodes if not node.parent):
                raise Unclear("it ends a machine, whose exit hooks would run in a load")
        after.park_all()

    def _match(self):
        self.matchings = {}
        for entity, thing in self.before.things.items():
            if self.old in thing.nodes or (thing.nodes and not self.is_reload):
                machines = [self.new if m is self.old else m for m in self.before.machines[entity]]
                nodes = [node for machine in machines for node in machine.tree()]
                self.matchings[entity] = Matching(thing.nodes, nodes, self.renamed, self.removed)

    def _losses(self):
        """In a load, all but the first of merged declarations that have data count as lost."""
        names = set()
        for entity, match in self.matchings.items():
            thing = self.before.things[entity]
            lost = [d for d, parts in match.parts.items() if not parts and thing.has_data(d)]
            for part in declarations(match.new):
                lost += [d for d in match.sources(part) if thing.has_data(d)][1:]
            names |= match.losses().union(*map(match.names, lost))
            for declared in lost if not self.removed else ():
                has_host = thing.children.get(declared.child, entity) in self.before.things
                rivals = [d for part in match.parts[declared] for d in match.sources(part)]
                # Whether data is lost if it lives on in another part of a split is left open.
                if has_host and all(len(match.parts[rival]) == 1 for rival in rivals):
                    self.needed |= match.names(declared)
        return names

    def _displaces_data(self):
        """A reload cannot tell a rename from a replacement, so it keeps what play has changed."""
        for entity, match in self.matchings.items():
            thing = self.before.things[entity]
            for declared in filter(match.has_heir, match.parts):
                has_host = thing.children.get(declared.child, entity) in self.before.things
                values = [
                    it.fresh[declared] for it in thing.visits.values() if declared in it.fresh
                ]
                if thing.has_data(declared) and not has_host and thing.data[declared] != declared.n:
                    raise Unclear("a child that is gone may have taken the data with it")
                values += [thing.data[declared]] if thing.has_data(declared) else []
                if declared in thing.starts or any(value != declared.n for value in values):
                    return True
        return False

    def _check_hosts(self):
        """An entity holds one component of a type, so a new declaration needs room."""
        model, taken = self.before, set()
        for entity, match in self.matchings.items():
            thing = model.things[entity]
            is_own = any(d.kind in thing.plain for d in declarations(self.new.tree()))
            if is_own and thing.attached and self.old.name not in thing.attached:
                raise Unclear("a machine that it was spawned with may cover its own component")
            keys = {d.key for d in declarations(match.new)} - {d.key for d in match.parts}
            for child, kind in keys:
                host = model.things[entity].children.get(child) if child else entity
                if host not in model.things:
                    continue
                is_plain = kind in model.things[host].plain
                if is_plain and (model.things[entity].attached or entity in self._parked):
                    raise Unclear("a new declaration may cover or adopt what is there")
                if is_plain and self.is_reload:
                    self.is_refused = True
                elif is_plain or kind in model.declared_on(host) or (host, kind) in taken:
                    raise Unclear("a new declaration's type is there already")
                taken.add((host, kind))

    def _let_go(self):
        """Brings owners' states up to date, and returns the entities that have lost their place."""
        things, going = self.after.things, []
        for entity, thing in things.items():
            owner, state = thing.owner or (None, None)
            if state and owner in self.matchings:
                thing.owner = owner, self.matchings[owner].states.get(state, state)
                going += [entity] if self.after.has_lapsed(entity) else []
        for entity in self.matchings:
            old = self.before.things[entity]
            for name, host in old.children.items():
                if name in things[entity].children or host not in things:
                    continue
                if name not in old.bound:
                    going.append(host)
                elif host in self.before.owned_by(entity):
                    raise Unclear("a bound child that its owner also owns looks like its own")
        return going
