"""The live components of one type, known only from what `World.watch` reports."""


class Mirror:
    def __init__(self, world, kind):
        self.world, self.kind, self.held = world, kind, {}
        world.watch(kind, added=self.added, removed=self.removed)
        self.held = dict(world.query(kind))

    def added(self, entity, component):
        self.held[entity] = component

    def removed(self, entity, component):
        assert self.held.pop(entity) is component

    def check(self):
        live = {entity: id(component) for entity, component in self.world.query(self.kind)}
        assert {entity: id(component) for entity, component in self.held.items()} == live
