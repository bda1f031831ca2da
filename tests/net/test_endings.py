"""How a match ends, and how it begins again."""

from dataclasses import dataclass

import pytest

from links import Network
from mien import Query, Recorder, Replay, World, difference
from mien.net import Session
from mien.scene import GameOver, Input


@dataclass
class Score:
    points: int = 0


def count(rows: Query[Score, Input], world: World):
    for entity, score, keys in rows:
        score.points += "hit" in keys.held
        if score.points == 20:
            world.add(entity, GameOver("Over"))


def build(*systems, players=2, seed=0):
    world = World(systems=[count, *systems], seed=seed)
    for player in range(1, players + 1):
        world.spawn(Score(), Input(player=player))
    return world


def sessions_of(worlds, network, **options):
    return [
        Session(it, network.link(n), n, len(worlds), **options) for n, it in enumerate(worlds, 1)
    ]


def frames(sessions, network, count, held=()):
    for _ in range(count):
        network.tick()
        for session in sessions:
            session.step(held)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_every_player_runs_the_tick_in_which_the_game_closes_its_session(players, seed):
    scored, network = [], Network(seed, delay=seed, jitter=3, loss=0.1)

    def finisher(player):
        def finish(world: World):
            if world.tick == 50:
                world.after_tick(lambda: (scored.append(player), sessions[player].close()))

        return finish

    sessions = sessions_of([build(finisher(n), players=players) for n in range(players)], network)
    for frame in range(150):
        hitches = 45 + seed <= frame < 55 + seed
        frames(sessions[:1] if hitches else sessions, network, 1)
    assert sorted(scored) == list(range(players))
    assert [it.world.tick for it in sessions] == [51] * players


def test_slower_player_reaches_the_tick_at_which_the_other_left():
    first, second = sessions_of([build(), build()], network := Network())
    for _ in range(100):
        frames([second, first, first, first], network, 1, ["hit"])
        first.undo_guesses()
        if first.world.query(GameOver):
            break
    assert not second.world.query(GameOver)
    first.close()
    frames([second], network, 1)
    assert second.ended == "Player 1 has left." and second.world.query(GameOver)


def test_link_that_works_only_one_way_ends_the_match_and_says_so():
    sessions = sessions_of([build(), build()], network := Network(delay=1), timeout=2)
    for _ in range(130):
        network.flying = [it for it in network.flying if it[1] != 1]
        frames(sessions, network, 1)
    assert sessions[0].ended == "Player 2 has heard nothing from this computer for too long."


@pytest.mark.parametrize("seed", range(3))
def test_rematch_begins_for_all_at_one_tick_once_all_have_asked(seed, tmp_path):
    network, restarts = Network(seed, delay=5, jitter=3, loss=0.2), []
    sessions = sessions_of([build(), build()], network)

    def ask(session, seed):
        def restart():
            restarts.append(session.world.steps)
            session.world.restore(build(seed=seed).snapshot())

        session.rematch(restart)

    with Recorder(sessions[0].world, tmp_path / "r"):
        for number in 1, 2:
            frames(sessions, network, 80, ["hit"])
            assert all(
                it.world.query(GameOver) and it.world.tick < it.world.steps for it in sessions
            )
            ask(sessions[1], number), ask(sessions[1], number)
            frames(sessions, network, 100)
            assert [it.want_rematch for it in sessions] == [[2], [2]]
            ask(sessions[0], number)
            frames(sessions, network, 40)
            assert len(restarts) == 2 * number and restarts[-1] == restarts[-2]
            assert [(it.want_rematch, it.world.query(GameOver)) for it in sessions] == [
                ([], [])
            ] * 2
        frames(sessions, network, 150)
        assert [it.ended for it in sessions] == [None, None]
        sessions[0].close()
    Replay(watcher := build(), tmp_path / "r").play()
    assert difference(watcher.snapshot(), sessions[0].world.snapshot()) is None
