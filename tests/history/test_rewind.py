import re
from dataclasses import dataclass

import pytest

from mien import MienError, Rewind, State, World, dumps, loads
from parts import Route, start
from saves import game


def play(world, ticks):
    """What the world was after each tick."""
    return {(world.step(), world.tick)[1]: dumps(world) for _ in range(ticks)}


def test_keeps_the_last_seconds_at_the_chosen_interval():
    rewind = Rewind(world := World(), seconds=1, interval=0.25)
    world.step(120)
    assert rewind.ticks == [60, 75, 90, 105, 120]


def test_scrubs_either_way_through_what_really_was():
    rewind = Rewind(world := game.in_play())
    past = play(world, 20)
    for move, tick in [(rewind.back, 54), (rewind.back, 48), (rewind.forward, 54)]:
        assert move() and dumps(world) == past[tick]
    assert rewind.forward(5) and dumps(world) == past[56] and not rewind.forward()
    assert rewind.back(99) and world.tick == 36 and not rewind.back()
    rewind.go_to(42)
    assert dumps(world) == past[42]


def test_restores_outside_writes_and_runs_no_system_or_hook():
    runs = []
    world = World(systems=[lambda: runs.append(1)], types=[game.Score])
    rewind = Rewind(world, interval=0)
    e = world.spawn(game.Score(1))
    world.step()
    world.get(e, game.Score).points = 2
    world.step()
    rewind.back()
    assert (world.get(e, game.Score), runs) == (game.Score(1), [1, 1])


def test_playing_on_has_the_same_future_and_drops_what_lay_ahead():
    rewind = Rewind(world := game.in_play())
    past = play(world, 30)
    rewind.go_to(42)
    world.step()
    assert rewind.ticks == [36, 42] and not rewind.forward()
    world.step(23)
    assert dumps(world) == past[66]


def test_change_made_while_rewound_is_not_lost_by_scrubbing_on_from_the_next_tick():
    rewind = Rewind(world := game.in_play())
    world.step(12)
    rewind.back()
    e = world.spawn(game.Spark())
    world.step()
    assert rewind.back() and not world.exists(e)
    assert rewind.forward() and world.exists(e)


def test_can_go_back_to_before_a_load():
    world = game.in_play()
    data, rewind = dumps(world), Rewind(world)
    past = play(world, 12)
    loads(world, data)
    assert rewind.back() and dumps(world) == past[48]


def test_stays_within_its_memory_bound_by_dropping_the_oldest():
    rewind = Rewind(world := game.in_play(), interval=0, max_bytes=80_000)
    for _ in range(20):
        world.step()
        assert 0 < rewind.size <= 80_000 and rewind.ticks[-1] == world.tick
    assert 1 < len(rewind.ticks) < 10
    with pytest.raises(MienError, match="Raise Rewind's max_bytes"):
        Rewind(world, max_bytes=100)


def test_crowds_snapshots_take_under_half_of_its_save():
    world = World(types=[game])
    for n in range(500):
        world.spawn(game.Position(n / 7), game.Walk(n / 3))
    rewind = Rewind(world, interval=0)
    world.step(9)
    assert rewind.size / len(rewind.ticks) < len(dumps(world)) / 2


@pytest.mark.parametrize(("max_bytes", "warnings"), [(80_000, 1), (2**26, 0)])
def test_says_once_that_it_has_less_than_its_seconds(max_bytes, warnings, caplog):
    Rewind(world := game.in_play(), seconds=2, max_bytes=max_bytes)
    world.step(300)
    assert len(caplog.messages) == warnings
    assert all(re.search(r"only 0\.\d of its 2 seconds.*max_bytes", m) for m in caplog.messages)


def test_system_rewinds_through_after_tick_and_not_directly():
    def undo(world: World):
        if world.tick == 12:
            with pytest.raises(MienError, match=r"Cannot rewind in the middle.*after_tick"):
                rewind.back()
            world.after_tick(lambda: rewind.back(2))

    rewind = Rewind(world := World(systems=[undo]))
    world.step(13)
    assert world.tick == 6


def test_closed_rewind_takes_no_more_snapshots():
    rewind = Rewind(world := World())
    rewind.close()
    world.step(60)
    assert rewind.ticks == [0]


def test_mistakes_are_explained():
    rewind = Rewind(world := World())
    world.step(12)
    with pytest.raises(MienError, match=r"no snapshot of tick 7\. The nearest is 6"):
        rewind.go_to(7)
    for move in (rewind.back, rewind.forward, rewind.go_to):
        with pytest.raises(MienError, match="whole number, not nan"):
            move(float("nan"))
    with pytest.raises(MienError, match="no snapshot"):
        rewind.go_to(10**5000)
    for arguments in [(10,), (world, -1), (world, 1, "fast"), (world, 1, 1, None)]:
        with pytest.raises(MienError):
            Rewind(*arguments)


def test_load_that_is_too_big_to_keep_succeeds_and_the_next_tick_says_so():
    big = World(types=[Route])
    big.spawn(Route([[n] for n in range(20_000)]))
    Rewind(world := World(types=[Route]), max_bytes=20_000)
    loads(world, dumps(big))
    assert dumps(world) == dumps(big)
    with pytest.raises(MienError, match="Raise Rewind's max_bytes"):
        world.step()


def test_going_back_to_the_tick_that_loaded_the_next_level_finds_it_loaded():
    def next_level(world: World):
        world.after_tick(lambda: loads(world, second))

    play, won, arrived = State("play"), State("won", on_enter=next_level), State("arrived")
    world, e = start([play, won, arrived], [play.to(won).after(1.0)])
    first = dumps(world)
    world.change_state(e, arrived)
    second = dumps(world)
    loads(world, first)
    rewind = Rewind(world)
    world.step(70)
    rewind.go_to(60)
    assert dumps(world) == second
    assert rewind.back() and (world.tick, world.states(e)) == (54, ["play"])


def test_snapshot_has_what_the_ticks_after_tick_functions_did():
    def later(world: World):
        world.after_tick(lambda: world.spawn(Route()))

    rewind = Rewind(world := World(systems=[later]))
    world.step(8)
    rewind.back()
    assert len(world.query(Route)) == world.tick == 6


@pytest.mark.parametrize("saved_at", range(7, 13))
def test_its_snapshots_do_not_part_the_futures_of_a_save_and_its_load(saved_at):
    def churn(pool: Pool, world: World):
        pool.numbers |= {world.random.randrange(0, 4000, 8) for _ in range(3)}
        pool.taken.append(pool.numbers.pop())

    worlds = [World(systems=[churn], resources=[Pool(set(), [])]) for _ in range(2)]
    rewinds = [Rewind(world) for world in worlds]
    worlds[0].step(saved_at)
    loads(worlds[1], dumps(worlds[0]))
    for world in worlds:
        world.step(40)
    assert dumps(worlds[0]) == dumps(worlds[1])
    for _ in range(60):  # and saves at every tick do not put them off for ever
        worlds[0].step()
        dumps(worlds[0])
    assert worlds[0].tick - rewinds[0].ticks[-1] < 6


@dataclass
class Pool:
    numbers: set[int]
    taken: list[int]


def test_knows_where_it_is_when_a_watcher_raises_on_the_way_back():
    def fail(entity, score):
        raise ValueError

    world = World(types=[game.Score])
    world.spawn(game.Score(1))
    rewind = Rewind(world, interval=0)
    world.step(3)
    stop = world.watch(game.Score, removed=fail)
    with pytest.raises(ValueError):
        rewind.back(2)
    stop()
    assert world.tick == 1
    world.step()
    assert rewind.ticks == [0, 1, 2]
