from mien import ANY, Entity, Query, State, World, child, dumps
from mien.inspect import explain
from parts import Cone, Go, Health, Hit, Position, Route, Senses, Walk, always, near, start


def why(world, entity):
    return {r.transition.route: (r.status, r.text) for r in explain(world, entity).reasons}


def test_each_way_out_says_what_it_waits_for():
    def is_fast(walk: Walk):
        return True

    def is_heavy(hit: Hit):
        return hit.damage > 5

    a, b, c, d, e, f, g = State("a"), State("b", Walk()), *map(State, "cdefg")
    ways = [
        a.to(b).on(Go),
        a.to(c).after(2),
        a.to(d).when(near),
        a.to(e).when(always).held(1),
        a.to(f).when(is_fast),
        a.to(g).on(Hit).when(is_heavy),
        ANY.to(a).on(Go),
    ]
    world, entity = start([a, b, c, d, e, f, g], ways, Senses(False))
    world.step(30)
    assert why(world, entity) == {
        "a -> b": ("event", "waiting for Go"),
        "a -> c": ("time", "1.50s left"),
        "a -> d": ("false", "near is false for Senses(near=False)"),
        "a -> e": ("held", "true, but must hold 0.50s more"),
        "a -> f": ("false", "is_fast needs Walk, which is parked on entity 1"),
        "a -> g": ("event", "waiting for Hit, if is_heavy accepts it"),
        "ANY -> a": ("skipped", "skipped while in a"),
    }


def test_transition_that_would_lose_names_the_winner():
    a, b, c, d = map(State, "abcd")
    outer = State("outer", children=[a])
    ways = [a.to(b).when(always), a.to(c).when(always), outer.to(d).on(Go), a.to(a).on(Go)]
    found = why(*start([outer, b, c, d], ways))
    assert found["a -> b"][0] == "ready"
    assert found["a -> c"] == ("outranked", "outranked by a -> b when always")
    assert found["outer -> d"] == ("outranked", "outranked by a -> a on Go")


def test_asking_changes_nothing_whatever_a_condition_does():
    def meddle(world: World, entity: Entity, health: Health):
        health.points -= 1
        world.send(entity, Go())
        world.spawn(Position())
        return world.random.random() > 2

    a, b = State("a"), State("b")
    ways = [a.to(b).when(meddle), a.to(b).on(Go), a.to(a).when(lambda: 1 / 0)]
    world, e = start([a, b], ways, Health())
    before = dumps(world)
    assert why(world, e)["a -> a"][0] == "error"
    assert dumps(world) == before


def test_text_has_states_data_reasons_and_systems():
    def stroll(rows: Query[Position, Walk]):
        pass

    def patrol(rows: Query[Route]):
        pass

    a, b = State("a", Route([1.5])), State("b", Walk(), child("eyes", Cone()))
    world, e = start(
        [a, b], [a.to(b).on(Go), b.to(a).after(1)], Position(), systems=[stroll, patrol]
    )
    world.send(e, Go())
    world.step(15)
    assert str(explain(world, e)).splitlines() == [
        "entity 1 at tick 15 is in b (0.25s)",
        "live:",
        "  Position(x=0, y=0)",
        "  Walk(speed=60)",
        "  Cone(reach=100) on eyes",
        "  Owner(entity=1, state=None) on eyes",
        "parked:",
        "  Route(stops=[1.5], index=0) in a",
        "why not:",
        "  b -> a: 0.75s left",
        "systems:",
        "  stroll",
    ]


def test_condition_that_compares_by_identity_is_explained_truly():
    flag = Position()

    def has_flag(route: Route):
        return route.stops[0] is flag

    a, b = State("a"), State("b")
    assert why(*start([a, b], [a.to(b).when(has_flag)], Route([flag])))["a -> b"][0] == "ready"
