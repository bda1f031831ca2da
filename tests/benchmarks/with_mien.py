from game import SLEEP, SLOTTED, SPAN, START

from mien import Machine, Query, State, World


def rules(c):
    def follow_route(guards: Query[c.Position, c.Walk, c.Route]):
        for _, position, walk, route in guards:
            position.x += walk.speed
            route.steps += 1

    def pursue(guards: Query[c.Position, c.Walk, c.Pursuit]):
        for _, position, walk, pursuit in guards:
            position.x += walk.speed
            pursuit.steps += 1
            pursuit.effort += walk.speed

    def swing(guards: Query[c.Swing]):
        for _, swing in guards:
            swing.frames += 1
            swing.reach += 0.5

    def spots(route: c.Route):
        return route.steps % SPAN == 0

    def catches(pursuit: c.Pursuit):
        return pursuit.steps % SPAN == 0

    walk = c.Walk()
    patrol, chase = State("patrol", walk, c.Route()), State("chase", walk, c.Pursuit())
    attack, sleep = State("attack", c.Swing()), State("sleep")
    transitions = [
        patrol.to(chase).when(spots),
        chase.to(attack).when(catches),
        attack.to(patrol).after(SPAN / 60),
        sleep.to(patrol).after(SLEEP / 60),
    ]
    machine = Machine("guard", states=[patrol, chase, attack, sleep], transitions=transitions)
    return machine, [follow_route, pursue, swing]


class Mien:
    def __init__(self, roster, c=SLOTTED):
        self.c = c
        self.machine, systems = rules(c)
        world = self.world = World(machines=[self.machine], systems=systems)
        asleep = self.machine.using(start="sleep")
        guards = {world.spawn(c.Position(), asleep): guard for guard in roster}
        for entity, (state, age) in sorted(guards.items(), key=lambda item: -item[1][1]):
            world.step(START - age - world.tick)
            world.change_state(entity, state)
        world.step(START - world.tick)
        self.tick = world.step

    def result(self):
        world, c = self.world, self.c

        def read(entity, state, kind):
            return (
                world.get(entity, kind)
                if world.has(entity, kind)
                else world.parked(entity, state, kind)
            )

        rows = []
        for e, position in world.query(c.Position):
            route, pursuit = read(e, "patrol", c.Route), read(e, "chase", c.Pursuit)
            swing = read(e, "attack", c.Swing)
            data = position.x, route.steps, pursuit.steps, pursuit.effort, swing.frames, swing.reach
            rows.append((*world.states(e), *data))
        return rows
