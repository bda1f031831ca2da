import enum
from dataclasses import field, make_dataclass

import attrs
import msgspec
import pytest

from mien import Machine, MienError, Migration, Owner, State, World, child, dumps, fresh, loads
from parts import Back, Cone, Go, Health, Route, Swing, Walk, start, ticks_until


def record(name, *required, bases=(), **defaults):
    fields = [(n, object, field(default=value)) for n, value in defaults.items()]
    return make_dataclass(name, [*required, *fields], bases=bases)


def save_of(*components, types=(), count=1):
    world = World(types=[*map(type, components), *types])
    for _ in range(count):
        world.spawn(*components)
    return dumps(world)


def loaded(data, *types, **changes):
    world = World(types=types, migration=Migration(**changes))
    loads(world, data)
    return world


def released(data, states, transitions=(), **changes):
    """The save, in a later release of the machine "m"."""
    world, _ = start(states, transitions, migration=Migration(**changes))
    loads(world, data)
    loads(world, again := dumps(world))
    assert dumps(world) == again
    return world


def test_fields_can_be_reordered_and_a_new_one_takes_its_default():
    data = save_of(record("Stats", "a", "b")(1, 2))
    stats = make_dataclass("Stats", ["b", "a", ("c", list, field(default_factory=list))])
    assert loaded(data, stats).get(1, stats) == stats(a=1, b=2, c=[])


def new_stats():
    @attrs.define
    class Stats:
        a: int
        b: int = 5
        c: list = attrs.Factory(list)

    yield Stats
    yield msgspec.defstruct("Stats", ["a", ("b", int, 5), ("c", list, [])])

    class Stats:
        def __init__(self, a, b=5):
            self.a, self._b = a, None
            self.b, self.c = b, []

    yield Stats

    class Stats:
        b = 5

        def __init__(self, a):
            self.a, self.b = a, a * 5
            self.c = []

    yield Stats


@pytest.mark.parametrize("stats", list(new_stats()))
def test_new_field_takes_its_default_in_any_kind_of_class(stats):
    old = record("Stats", "a")
    world = World(types=[old])
    world.spawn(old(1)), world.spawn(old(2))
    (_, one), (_, two) = loaded(dumps(world), stats).query(stats)
    assert (one.a, one.b, one.c) == (1, 5, []) and one.c is not two.c


def test_new_field_whose_value_only_init_knows_is_an_error():
    class Stats:
        def __init__(self, a, items=None):
            self.a, self.items = a, items or []

    with pytest.raises(MienError, match=r"Stats\.items is not in the save, and has no default"):
        loaded(save_of(record("Stats", "a")(1)), Stats)


def test_type_and_its_fields_can_be_renamed_and_removed_wherever_they_are():
    old, new = record("Stats", "hp", "mp"), record("Vitals", "health")
    data = save_of(old(1, 2), Route([old(3, 4)]), count=20)
    renamed = {"Stats": "Vitals", "Stats.hp": "health"}
    world = loaded(data, new, Route, renamed=renamed, removed=["Vitals.mp"])
    assert world.query(new, Route)[0] == (1, new(1), Route([new(3)]))


def test_line_about_a_base_classs_field_covers_its_subclasses():
    data = save_of(record("Boss", "rage", bases=(record("Stats", "hp"),))(1, 2))
    boss = record("Boss", "rage", bases=(record("Stats", "health"),))
    assert loaded(data, boss, renamed={"Stats.hp": "Stats.health"}).get(1, boss) == boss(1, 2)


def test_renames_chain_and_never_apply_twice():
    data = save_of(record("Stats", "a", "x", "y")(1, 2, 3))
    stats = record("Stats", "c", "x", "y")
    renamed = {"Stats.a": "b", "Stats.b": "c", "Stats.x": "y", "Stats.y": "x"}
    for _ in range(2):
        world = loaded(data, stats, renamed=renamed)
        assert world.get(1, stats) == stats(c=1, x=3, y=2)
        data = dumps(world)


def test_removed_component_type_is_dropped_only_if_declared():
    data = save_of(record("Mana")(), Health(1))
    with pytest.raises(MienError, match=r"'Mana' is unknown.*renamed or removed"):
        loaded(data, Health)
    assert loaded(data, Health, removed=["Mana"]).query(Health) == [(1, Health(1))]


def test_field_that_holds_a_removed_type_is_not_silently_emptied():
    mana = record("Mana")
    with pytest.raises(MienError, match="a field holds a Mana"):
        loaded(save_of(Route([mana()]), types=[mana]), Route, removed=["Mana"])


def test_enum_members_go_by_name():
    kind, side = enum.Enum("Kind", "SWORD BOW"), enum.Flag("Side", "LEFT RIGHT UP")
    data = save_of(Route([kind.SWORD, kind.BOW, side.LEFT | side.UP]), types=[kind, side])
    kind, side = enum.Enum("Kind", "AXE LONGBOW SWORD"), enum.Flag("Side", "RIGHT LEFT")
    world = loaded(data, Route, kind, side, renamed={"Kind.BOW": "LONGBOW"}, removed=["Side.UP"])
    assert world.get(1, Route).stops == [kind.SWORD, kind.LONGBOW, side.LEFT]
    with pytest.raises(MienError, match=r"Kind\.BOW, which was removed.*renamed"):
        loaded(data, Route, kind, side, removed=["Side.UP", "Kind.BOW"])


def test_upgrade_function_edits_only_saves_of_earlier_versions():
    def upgrade(save, version):
        assert version == 1
        for health in save["components"]["Health"].values():
            health["points"] = health.pop("hearts") * 4

    data = save_of(record("Health", "hearts")(2))
    for _ in range(2):
        world = loaded(data, Health, version=3, upgrade=upgrade)
        assert world.get(1, Health) == Health(8)
        data = dumps(world)
    with pytest.raises(MienError, match="version 3 of the game, which is newer"):
        loaded(data, Health, version=2)
    with pytest.raises(MienError, match="Upgrading this save from version 3 failed: Assertion"):
        loaded(data, Health, version=4, upgrade=upgrade)


def patrolling():
    """Entity 1, 10 ticks into b, with a's Route parked and two timers running."""
    a, b, c = State("a", Route()), State("b", Walk(1)), State("c")
    world, e = start([a, b, c], [b.to(a).after(1.0), b.to(c).after(0.5)])
    world.get(e, Route).index = 4
    world.spawn(Route())
    world.change_state(e, b)
    world.get(e, Walk).speed = 9
    world.step(10)
    return dumps(world)


def timers(a, b, c):
    return [b.to(c).after(0.5), b.to(a).after(1.0)]


def test_states_and_transitions_can_be_reordered_and_added():
    a, b, c, d = State("a", Route()), State("b", Swing(), Walk()), State("c"), State("d", Cone())
    world = released(patrolling(), [d, c, b, a], [c.to(d).after(0.1), *timers(a, b, c)])
    assert world.query(Walk, Swing) == [(1, Walk(9), Swing())]
    assert world.parked(1, a, Route).index == 4
    assert (ticks_until(world, 1, c), ticks_until(world, 1, d)) == (20, 6)


def test_renamed_state_and_new_field_apply_and_with_no_rename_the_world_is_untouched():
    walk = record("Walk", "speed", stealth=True)
    a, b, c = State("a", Route()), State("bee", walk(0)), State("c")
    world, _ = start([a, b, c], timers(a, b, c))
    before = dumps(world)
    with pytest.raises(MienError, match=r"no state 'm\.b'.*Did you mean 'm\.bee'"):
        loads(world, patrolling())
    assert dumps(world) == before
    world = released(patrolling(), [a, b, c], timers(a, b, c), renamed={"m.b": "bee"})
    assert world.get(1, walk) == walk(9, True) and ticks_until(world, 1, c) == 20


def test_error_lists_every_mismatch_at_once():
    old = record("Stats", "hp", "mp")
    a, b = State("a", Route()), State("b")
    machines = [Machine("m", states=[a, b]), Machine("gone", states=[State("a")])]
    world = World(machines=machines, types=[old, mana := record("Mana")], rate=30)
    world.spawn(old(1, 2), mana(), machines[0].using(start="b"))
    world.spawn(machines[0]), world.spawn(machines[1])
    other, _ = start([State("a")], types=[record("Stats", "hps", "level"), Route])
    before = dumps(other)
    with pytest.raises(MienError) as caught:
        loads(other, dumps(world))
    for problem in [
        "30 ticks a second",
        "'Mana' is unknown",
        "no field 'hp'. Did you mean 'hps'?",
        "no field 'mp'",
        "Stats.level is not in the save",
        "no machine 'gone'",
        "no state 'm.b'",
        "m.a no longer declares Route",
    ]:
        assert problem in str(caught.value)
    assert dumps(other) == before


def test_entity_in_a_removed_state_goes_to_the_initial_one_with_its_data():
    world = released(patrolling(), [State("a", Route()), State("c")], removed=["m.b"])
    assert world.states(1) == ["a"] and world.get(1, Route).index == 4
    assert not world.has(1, Walk)


def test_state_that_holds_nothing_can_vanish_undeclared():
    world, e = start([State("a"), State("unused", Swing())])
    assert released(dumps(world), [State("a")]).states(e) == ["a"]


def test_state_can_gain_children_and_a_parent():
    inner = State("inner", Swing())
    a, b, c = State("a", Route()), State("b", Walk(), children=[inner]), State("c")
    outer = State("outer", Cone(), children=[a, b])
    world = released(patrolling(), [c, outer], timers(a, b, c))
    assert world.query(Walk, Swing, Cone) == [(1, Walk(9), Swing(), Cone())]
    assert ticks_until(world, 1, c) == 20


def test_state_can_move_to_another_parent():
    a, b, c = State("a"), State("b", Walk()), State("c")
    left, right = State("left", Route(), children=[b, a]), State("right", Cone(), children=[c])
    world, e = start([left, right], [left.to(right).after(0.2), b.to(a).after(0.5)])
    world.get(e, Route).index, world.get(e, Walk).speed = 4, 9
    world.step(10)
    left, right = State("left", Route(), children=[a]), State("right", Cone(), children=[c, b])
    world = released(dumps(world), [left, right], [left.to(right).after(0.2), b.to(a).after(0.5)])
    assert world.query(Walk, Cone) == [(e, Walk(9), Cone())] and not world.has(e, Route)
    assert ticks_until(world, e, a) == 20 and world.get(e, Route).index == 4


def test_declaration_takes_its_data_to_another_state_only_if_declared():
    a, b, c = State("a"), State("b", Route()), State("c", Walk())
    with pytest.raises(
        MienError, match=r"'m\.a\.Route' as removed, or as renamed to 'm\.b\.Route'"
    ):
        released(patrolling(), [a, b, c], timers(a, b, c))
    moves = {"m.a.Route": "m.b.Route", "m.b.Walk": "m.c.Walk"}
    world = released(patrolling(), [a, b, c], timers(a, b, c), renamed=moves)
    assert world.get(1, Route).index == 4 and world.parked(1, c, Walk) == Walk(9)
    world = released(patrolling(), [a, b, c], timers(a, b, c), removed=list(moves))
    assert world.get(1, Route) == Route() and world.parked(1, c, Walk) == Walk()
    with pytest.raises(MienError, match=r"Walk is moved to m\.a, which declares none"):
        released(patrolling(), [a, b, c], timers(a, b, c), renamed=moves | {"m.b.Walk": "m.a.Walk"})


def test_declaration_can_move_in_one_release_and_back_in_the_next():
    there, back = {"m.b.Walk": "m.c.Walk"}, {"m.c.Walk": "m.b.Walk"}
    a, b, c = State("a", Route()), State("b", Walk()), State("c")
    migrations = [Migration(version=2, renamed=there), Migration(version=3, renamed=back)]
    world, _ = start([a, b, c], timers(a, b, c), migration=migrations)
    loads(world, patrolling())
    assert world.get(1, Walk) == Walk(9)


def test_declaration_with_data_is_dropped_only_if_declared():
    a, b, c = State("a"), State("b"), State("c", Health())
    with pytest.raises(MienError, match=r"Declare 'm\.a\.Route' as(?s:.*)Declare 'm\.b\.Walk' as"):
        released(patrolling(), [a, b, c], timers(a, b, c))
    world = released(patrolling(), [a, b, c], timers(a, b, c), removed=["m.a.Route", "m.b.Walk"])
    assert not world.has(1, Walk) and world.has(2, Route)


def test_two_declarations_that_become_one_need_a_line_to_say_whose_data_goes():
    world, e = start([State("a", Walk(9)), State("b", Walk(9))])
    world.get(e, Walk).speed = 1
    world.change_state(e, "b")
    world.get(e, Walk).speed = 2
    shared = [State("a", walk := Walk(0)), State("b", walk)]
    with pytest.raises(MienError, match=r"two saved values.*as removed: 'm\.a\.Walk'"):
        released(dumps(world), shared)
    assert released(dumps(world), shared, removed=["m.a.Walk"]).get(e, Walk) == Walk(2)
    assert released(dumps(world), shared, removed=["m.b.Walk"]).get(e, Walk) == Walk(1)


def test_shared_declaration_that_is_split_gives_both_its_parked_data():
    world, e = start([State("a", walk := Walk()), State("b", walk), State("c")])
    world.get(e, Walk).speed = 9
    world.change_state(e, "c")
    world = released(dumps(world), [State("a", Walk()), State("b", Walk()), State("c")])
    assert world.parked(e, "a", Walk) == world.parked(e, "b", Walk) == Walk(9)


def test_ordinary_component_can_become_a_states_own():
    world, e = start([State("a"), State("b")], [], Walk(9), Cone(5), types=[Walk, Cone])
    world = released(dumps(world), [State("a", Walk()), State("b", Cone())])
    assert world.get(e, Walk) == Walk(9) and world.parked(e, "b", Cone) == Cone(5)


def test_new_child_is_made_for_a_loaded_entity():
    world, e = start([State("a")])
    world = released(dumps(world), [State("a", child("eyes", Cone(7)))])
    assert world.query(Cone, Owner) == [(world.child(e, "eyes"), Cone(7), Owner(e))]
    assert world.spawn() == 3


def test_running_timer_keeps_its_time_and_a_new_one_counts_from_its_state():
    a, b, c, d = State("a", Route()), State("b", Walk()), State("c"), State("d")
    slower = [b.to(a).after(9.0), b.to(c).after(5.0)]
    assert ticks_until(released(patrolling(), [a, b, c], slower), 1, c) == 20
    world = released(patrolling(), [a, b, c, d], [*slower, b.to(d).after(0.25)])
    assert ticks_until(world, 1, d) == 5


def test_running_timer_is_dropped_only_if_declared_and_is_not_given_to_another():
    a, b, c, d = State("a", Route()), State("b", Walk()), State("c"), State("d")
    transitions = [b.to(a).after(1.0), b.to(d).after(60.0)]
    with pytest.raises(MienError, match=r"Declare 'm\.b -> m\.c' as removed"):
        released(patrolling(), [a, b, c, d], transitions)
    world = released(patrolling(), [a, b, c, d], transitions, removed=["m.b -> m.c"])
    assert ticks_until(world, 1, a) == 50


def holding(flags, order, is_edited=False):
    """Two transitions that differ only in their lambdas, unless `order` gives them two targets."""
    a, b, c = State("a"), State("b"), State("c")
    tests = {"x": lambda: flags["x"], "y": lambda: flags["y"]}
    if is_edited:
        tests = {"x": lambda: bool(flags["x"]), "y": lambda: bool(flags["y"])}
    targets = {"b": b, "c": c}
    ways = [a.to(targets[to]).when(tests[name]).held(1) for name, to in order.split()]
    return start([a, b, c], ways)[0]


@pytest.mark.parametrize(("old", "new"), [("xb yb", "yb xb"), ("xb yc", "yb xc")])
def test_swapped_lambdas_each_keep_their_progress(old, new):
    (world := holding(flags := {"x": True, "y": False}, old)).step(40)
    flags["y"] = True
    world.step(10)
    loads(later := holding(flags, new), dumps(world))
    flags["y"] = False
    assert ticks_until(later, 1, new[-1]) == 10


def test_lambdas_that_have_both_changed_are_not_guessed_at():
    (world := holding(flags := {"x": True, "y": False}, "xb yb")).step(40)
    with pytest.raises(MienError, match=r"cannot be told apart.*'m\.a -> m\.b' as removed"):
        loads(holding(flags, "yb xb", is_edited=True), dumps(world))


def test_interrupted_visit_and_owned_entities_follow_a_renamed_state():
    def release(name):
        swing, idle, hurt = State(name, fresh(Swing())), State("idle"), State("hurt")
        able = State("able", children=[idle, swing])
        moves = [swing.to(idle).after(0.5), able.to(hurt).on(Go), hurt.to(able.resume()).on(Back)]
        return [able, hurt], moves

    machine = Machine("m", states=(old := release("swing"))[0], transitions=old[1])
    world = World(machines=[machine])
    stunned, swinging = (world.spawn(machine.using(start="swing")) for _ in "ab")
    blade = world.spawn(Owner(swinging, "swing"))
    world.get(stunned, Swing).frames = 3
    world.step(24)
    world.send(stunned, Go())
    world = released(dumps(world), *release("slash"), renamed={"m.swing": "m.slash"})
    world.step(5)
    assert world.get(blade, Owner) == Owner(swinging, "m.slash")
    world.send(stunned, Back())
    assert world.get(stunned, Swing) == Swing(3) and ticks_until(world, stunned, "idle") == 6
    assert not world.exists(blade)


def test_machine_can_be_renamed_or_removed():
    a, b, c = State("a", Route()), State("bee", Walk()), State("c")
    machine = Machine("guard", states=[a, b, c], transitions=timers(a, b, c))
    migration = Migration(renamed={"m": "guard", "guard.b": "bee"})
    loads(world := World(machines=[machine], migration=migration), patrolling())
    assert world.get(1, Walk) == Walk(9) and ticks_until(world, 1, c) == 20
    world = loaded(patrolling(), Route, Walk, removed=["m"])
    assert world.states(1) == [] and world.query(Walk) == [] and world.has(2, Route)


def test_new_resources_start_afresh_and_saved_ones_keep_their_values():
    calm, raised = State("calm", Cone()), State("raised")
    alarm = Machine("alarm", states=[calm, raised], transitions=[calm.to(raised).after(0.1)])
    for resources, points in [([], 3), ([Health(9)], 9)]:
        old = World(resources=resources)
        old.step(50)
        new = World(resources=[Health(3), Walk(1), alarm])
        new.get(new.resources, Walk).speed = 7
        loads(new, dumps(old))
        assert new.query(Health, Walk, Cone) == [(new.resources, Health(points), Walk(1), Cone())]
        assert ticks_until(new, new.resources, raised) == 6


def test_resource_that_the_game_took_away_stays_away():
    world = World(resources=[Health()])
    world.remove(world.resources, Health)
    loads(world, dumps(world))
    assert not world.has(world.resources, Health)
