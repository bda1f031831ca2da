import esper
import pytest

from mien import Machine, MienError, Owner, Query, Rewind, State, World, child, dumps, fresh, loads
from mien.files import replace_machine
from parts import Clip, Cone, Go, Health, Route, Walk, start


def watched(world, kind):
    log = []
    world.watch(kind, lambda e, c: log.append(("+", e, c)), lambda e, c: log.append(("-", e, c)))
    return log


def test_added_is_called_at_once_for_those_that_are_live_in_order_of_id():
    world = World()
    for speed in range(40):
        world.spawn(Walk(speed))
    assert watched(world, Walk) == [("+", n + 1, Walk(n)) for n in range(40)]


def test_spawn_add_remove_and_despawn_are_told_and_a_replacement_is_both():
    world = World()
    log = watched(world, Walk)
    e = world.spawn(Walk(1), Health())
    world.add(e, Walk(2))
    world.add(e, world.get(e, Walk))
    world.add(e, Health(9))
    world.remove(e, Walk)
    world.add(e, Walk(3))
    world.despawn(e)
    assert log == [(sign, e, Walk(n)) for n in (1, 2, 3) for sign in "+-"]


def test_transition_tells_of_what_it_swaps_and_not_of_what_stays():
    walk = Walk()
    world, e = start(
        [State("a", walk, Clip("a"), child("eyes", Cone())), State("b", walk, Clip("b"))]
    )
    logs = walks, clips, cones = [watched(world, kind) for kind in (Walk, Clip, Cone)]
    for log in logs:
        log.clear()
    world.change_state(e, "b")
    assert (walks, clips) == ([], [("-", e, Clip("a")), ("+", e, Clip("b"))])
    assert cones == [("-", world.child(e, "eyes"), Cone())]


def test_watcher_sees_the_whole_transition_done_and_comes_before_enter_hooks():
    log = []
    a, b = State("a"), State("b", fresh(Walk()), Route(), on_enter=lambda: log.append("enter"))
    world, e = start([a, b], [a.to(b).on(Go)])
    world.watch(Walk, lambda e, _: log.append((world.states(e), len(world.query(Walk, Route)))))
    world.send(e, Go())
    assert log == [(["b"], 1), "enter"]


def test_watcher_is_told_before_the_next_system_and_may_write():
    def spawn(world: World):
        world.spawn(Walk())

    def count(rows: Query[Walk, Health]):
        counts.append(len(rows))

    world, counts = World(systems=[spawn, count]), []
    world.watch(Walk, added=lambda e, _: world.add(e, Health()))
    world.step(2)
    assert counts == [1, 2]


@pytest.mark.parametrize("way", ["load", "restore", "rewind"])
def test_going_back_removes_everything_and_then_adds_even_what_is_frozen(way):
    world = World(types=[Clip])
    e = world.spawn(Clip("a"))
    data, snapshot, rewind = dumps(world), world.snapshot(), Rewind(world)
    world.step()
    later = world.spawn(Clip("b"))
    log, restoring = watched(world, Clip), []
    world.watch(Clip, removed=lambda e, c: restoring.append(world.restoring))
    log.clear()
    {
        "load": lambda: loads(world, data),
        "restore": lambda: world.restore(snapshot),
        "rewind": rewind.back,
    }[way]()
    assert log == [("-", e, Clip("a")), ("-", later, Clip("b")), ("+", e, Clip("a"))]
    world.despawn(e)
    assert restoring == [True, True, False]


def test_reload_tells_only_of_what_it_changes():
    world, e = start([State("a", Walk(), Clip("a"))])
    walks, clips = watched(world, Walk), watched(world, Clip)
    replace_machine(world, Machine("m", states=[State("a", Walk(), Clip("b"))]))
    assert len(walks) == 1 and clips[1:] == [("-", e, Clip("a")), ("+", e, Clip("b"))]


def test_direct_esper_writes_and_what_follows_from_them_are_told_by_the_next_step():
    world = World()
    owner = world.spawn()
    owned = world.spawn(Walk(1), Owner(owner))
    log = watched(world, Walk)
    made = esper.create_entity(Walk(2))
    esper.delete_entity(owner)
    world.step()
    assert log[1:] == [("+", made, Walk(2)), ("-", owned, Walk(1))]


def test_stopped_watcher_hears_no_more_even_of_what_was_waiting():
    world, heard = World(), []
    world.watch(Walk, added=lambda e, c: stop())
    stop = world.watch(Walk, added=lambda e, c: heard.append(e))
    world.spawn(Walk()), world.spawn(Walk())
    assert heard == []


def test_error_in_a_watcher_is_raised_once_the_write_and_the_other_watchers_are_done():
    def broken(entity, walk):
        raise ValueError

    world = World()
    world.watch(Walk, added=broken)
    log = watched(world, Walk)
    with pytest.raises(ValueError, match="In broken, watching entity 1's Walk"):
        world.spawn(Walk())
    assert log == [("+", 1, Walk())] and world.has(1, Walk)
    other = World()
    other.spawn(Walk())
    with pytest.raises(ValueError, match="In broken"):
        other.watch(Walk, added=broken)
    other.spawn(Walk())  # a watch that raised was never started


def test_mistakes_are_explained():
    with pytest.raises(MienError, match="takes a component's class"):
        World().watch(Walk(), print)
    for functions in [(), ("print",), (print, 3)]:
        with pytest.raises(MienError, match=r"watch\(Walk\) needs a function"):
            World().watch(Walk, *functions)


def test_despawn_visits_no_query_that_the_entity_is_not_in(monkeypatch):
    world, dropped = World(), []
    monkeypatch.setattr("mien.store.Chunks.drop", lambda rows, entity: dropped.append(entity))
    for kind in [Walk, *(type(f"Other{n}", (), {}) for n in range(200))]:
        world.query(kind)
    world.despawn(e := world.spawn(Walk()))
    assert dropped == [e]
