from dataclasses import dataclass

import pytest

import parts
from mien import Machine, MienError, Owner, Rewind, State, World, child, dumps, fresh, loads
from mien.files import Reloader, load_machine, replace_machine
from parts import Back, Clip, Cone, Go, Hit, Position, Route, Swing, Walk, start, ticks_until

FILE = """
[states.outer.states.patrol]
components.Route = { stops = [1], index = 0 }
components.Clip = { name = "walk" }

[states.outer.states.chase]
components.Walk = { speed = 60 }

[[transitions]]
from = "patrol"
to = "chase"
after = 1
"""


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "guard.toml"
    path.write_text(FILE)
    machine = load_machine(path, [parts])
    world = World(machines=[machine])
    reloader = Reloader(world, path, [parts])

    def edit(*pairs):
        text = FILE
        for old, new in pairs:
            text = text.replace(old, new)
        path.write_text(text)
        return reloader.poll()

    return world, machine, edit, reloader


def test_field_takes_an_edit_only_if_it_still_has_the_old_template_value(game):
    world, machine, edit, _ = game
    plain, moved, own = (
        world.spawn(machine),
        world.spawn(machine),
        world.spawn(machine.using(Route([1]))),
    )
    route = world.get(moved, Route)
    route.index = 5
    assert edit(("[1], index = 0", "[2], index = 1"), ("walk", "run"))
    assert [world.get(e, Route) for e in (plain, moved, own)] == [
        Route([2], 1),
        Route([2], 5),
        Route([1]),
    ]
    assert world.get(moved, Route) is route and world.get(own, Clip) == Clip("run")
    assert world.query(Clip) == [(e, Clip("run")) for e in (plain, moved, own)]


def test_parked_data_takes_edits_by_the_same_rule(game):
    world, machine, edit, _ = game
    e = world.spawn(machine)
    world.get(e, Route).index = 5
    world.step(60)
    edit(("[1], index = 0", "[2], index = 1"))
    assert world.parked(e, "patrol", Route) == Route([2], 5)


def test_entities_keep_their_states_and_timers_and_new_ones_get_the_new_machine(game):
    world, machine, edit, _ = game
    old = world.spawn(machine)
    world.step(40)
    edit(("after = 1", "after = 2"))
    new = world.spawn(machine)
    assert world.time_in(old, machine.states[0]) == 40 / 60
    assert (ticks_until(world, old, "chase"), ticks_until(world, new, "chase")) == (20, 100)


def test_entity_in_a_removed_state_goes_to_the_nearest_that_remains(game, caplog):
    world, machine, edit, _ = game
    e = world.spawn(machine.using(start="chase"))
    aura = world.spawn(Owner(e, "chase"))
    edit(("chase", "hunt"), ("Walk = { speed = 60 }", "Swing = {}"))
    assert world.states(e) == ["patrol"] and world.has(e, Route) and not world.has(e, Walk)
    assert not world.exists(aura)
    assert caplog.messages == [
        "Entity 1 was in guard.chase, which is gone. It is now in guard.patrol."
    ]
    loads(world, dumps(world))


@pytest.mark.parametrize("way", ["using", "live", "parked"])
def test_rename_that_would_lose_data_is_refused(game, way):
    world, machine, edit, reloader = game
    e = world.spawn(machine.using(Route([1])) if way == "using" else machine)
    world.get(e, Route).index = 0 if way == "using" else 5
    world.step(60 * (way == "parked"))
    before = dumps(world)
    assert not edit(("patrol", "patrolling")) and dumps(world) == before
    assert "lose entity 1's Route of guard.patrol" in reloader.error and "restart" in reloader.error


def test_data_cannot_be_moved_to_another_state_or_child_by_a_reload_but_can_be_dropped():
    world, e = start([State("a", child("eyes", Cone())), State("b")])
    world.get(world.child(e, "eyes"), Cone).reach = 9
    moved = Machine("m", states=[State("a"), State("b", child("eyes", Cone(1)))])
    for machine in (moved, Machine("m", states=[State("a", child("eye", Cone())), State("b")])):
        with pytest.raises(MienError, match=r"lose entity 1's Cone of m\.a.*takes it out"):
            replace_machine(world, machine)
    replace_machine(world, Machine("m", states=[State("a"), State("b")]))
    replace_machine(world, moved)
    assert world.parked(e, "b", Cone) == Cone(1)


def test_broken_edit_keeps_the_old_machine_until_it_is_mended(game):
    world, machine, edit, reloader = game
    e = world.spawn(machine)
    assert not edit(("speed", "sped")) and "Did you mean 'speed'" in reloader.error
    assert not reloader.poll() and reloader.error
    world.step(60)
    assert edit(("60", "90")) and reloader.error is None
    assert world.get(e, Walk) == Walk(90) and not reloader.poll()


def test_edit_that_would_overwrite_a_component_changes_nothing(game):
    world, machine, edit, reloader = game
    world.spawn(machine)
    world.spawn(machine, Position(3))
    before = dumps(world)
    assert not edit(('Clip = { name = "walk" }', "Position = {}"))
    assert "entity 2 has one of its own" in reloader.error and dumps(world) == before


def test_rewind_forgets_what_came_before_a_reload(game):
    world, machine, edit, _ = game
    world.spawn(machine)
    rewind = Rewind(world)
    world.step(30)
    edit(("patrol", "stroll"))
    world.step(12)
    assert rewind.back(100) and world.tick == 30


def test_interrupted_visit_and_other_machines_survive_a_replacement():
    def make(*extra):
        attack, done, stunned = (
            State("attack", fresh(Swing())),
            State("done"),
            State("stunned", *extra),
        )
        ways = [
            attack.to(done).after(1),
            attack.to(stunned).on(Hit),
            stunned.to(attack.resume()).on(Back),
        ]
        return Machine("m", states=[attack, done, stunned], transitions=ways)

    a, b = State("a"), State("b", Walk())
    other, machine = Machine("other", states=[a, b], transitions=[a.to(b).on(Go)]), make()
    world = World(machines=[machine, other])
    e = world.spawn(machine, other)
    world.step(20)
    world.get(e, Swing).frames = 7
    world.send(e, Hit())
    world.send(e, Go())
    replace_machine(world, make(child("stars", Cone())))
    assert world.has(world.child(e, "stars"), Cone) and world.is_in(e, b)
    world.send(e, Back())
    assert world.get(e, Swing) == Swing(7) and ticks_until(world, e, "done") == 40
    with pytest.raises(MienError, match="no machine 'nope'"):
        replace_machine(world, Machine("nope", states=[a]))


def test_edit_that_takes_away_what_a_hook_needs_is_refused():
    def stride(walk: Walk):
        pass

    def make(first, second):
        return Machine("m", states=[State("a", *first), State("b", *second, on_enter=stride)])

    machine = make([], [Walk()])
    world = World(machines=[machine])
    world.spawn(machine)
    for broken in (make([], []), make([Walk()], [])):
        with pytest.raises(MienError, match=r"stride in m\.b needs Walk"):
            replace_machine(world, broken)


def test_declarations_that_become_shared_keep_the_live_data_and_a_dropped_child_goes():
    machine = Machine("m", states=[State("a", Walk(1), child("eyes", Cone())), State("b", Walk(1))])
    world = World(machines=[machine])
    e = world.spawn(machine.using(start="b"))
    eyes, world.get(e, Walk).speed, shared = world.child(e, "eyes"), 9, Walk(1)
    replace_machine(world, Machine("m", states=[State("a", shared), State("b", shared)]))
    assert world.get(e, Walk) == Walk(9) and not world.exists(eyes)


@dataclass(frozen=True)
class Ease:
    speed: int = 1
    curve: object = None


def test_reload_that_cannot_copy_a_live_component_changes_nothing():
    world, e = start([State("a", Walk(1), Route(), Ease(1))])
    world.add(e, Ease(1, abs))
    before = world.query(Walk, Route, Ease)
    with pytest.raises(MienError, match=r"Ease\.curve \(a function\) of entity 1"):
        replace_machine(world, Machine("m", states=[State("a", Walk(2), Route(), Ease(2))]))
    assert world.query(Walk, Route, Ease) == before == [(e, Walk(1), Route(), Ease(1, abs))]


def nap(world: World):
    return world.random.uniform(1, 9)


def napping(target):
    states = {name: State(name) for name in "abc"}
    return Machine(
        "m", states=states.values(), transitions=[states["a"].to(states[target]).after(nap)]
    )


def walking(where):
    walk = Walk(len(where))
    return Machine("m", states=[State(name, *[walk] * (name in where)) for name in "abc"])


@pytest.mark.parametrize(
    ("old", "new"), [(napping("b"), napping("c")), (walking("ab"), walking("b"))]
)
def test_one_edit_gives_the_same_world_by_reload_and_by_load(old, new):
    world, loaded = World(machines=[old]), World(machines=[new])
    e = world.spawn(old)
    world.step(30)
    for _, walk in world.query(Walk):
        walk.speed = 9
        world.change_state(e, "b")
    loads(loaded, dumps(world))
    replace_machine(world, new)
    assert dumps(world) == dumps(loaded)


def test_edit_that_is_taken_back_returns_the_data_that_it_dropped(game):
    world, machine, edit, reloader = game
    e = world.spawn(machine)
    world.get(e, Route).index = 500
    world.step(10)
    before = dumps(world)
    assert edit(("components.Route", "# components.Route")) and not world.has(e, Route)
    world.step(5)
    assert reloader.undo(MienError("It broke.")) and dumps(world) == before
    assert reloader.error == "The last edit to guard.toml was taken back. It broke."
    assert not reloader.undo(MienError("Again.")) and not reloader.poll()


def test_edit_is_blamed_for_an_error_right_after_it_or_one_that_names_what_it_changed(game):
    world, _, edit, reloader = game
    unrelated = MienError("Entity 999 does not exist, at patrol speed 60.")
    assert not reloader.blames(unrelated)
    edit(('"walk"', '"wlak"'), ("60", "90"))
    assert reloader.blames(unrelated)
    world.step(600)
    assert not reloader.blames(unrelated) and reloader.blames(MienError("No clip 'wlak'."))
