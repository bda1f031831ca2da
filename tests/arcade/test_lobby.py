"""Going online from the menus, and a match's screens. Every socket is on 127.0.0.1."""

import socket

import pytest

from links import Network
from mien import Machine, MienError, Query, State, World, difference
from mien.arcade import Game, WorldView
from mien.net import Left, Session, host, join
from mien.scene import Button, GameOver, Input, Lobby, Menu, Playing, Position, pressed
from players import Player

HERE = "127.0.0.1"


def walk(rows: Query[Position, Input], world: World):
    for entity, at, keys in rows:
        at.x += "right" in keys.held
        if at.x == 40:
            world.add(entity, GameOver(f"Player {keys.player} wins"))


def build(seed=0, players=2, y=0):
    world = World(systems=[walk], resources=[Input()], seed=seed)
    for player in range(1, players + 1):
        world.spawn(Position(0, y + world.random.random()), Input(player=player))
    return world


def places(world):
    return [at.xy for _, at in world.query(Position)]


@pytest.fixture
def online(window, tmp_path):
    """Each is at the lobby's first page. While one is worked, the others' games go on."""
    everyone = []

    def add(build=build, players=2):
        lobby, keys = Lobby(port=0, bind=HERE), {"right": "d"}
        game = Game(build, "Race", players=players, lobby=lobby, controls=keys, folder=tmp_path)
        everyone.append(player := Player(window, game))
        player.meanwhile = lambda: [deaf(it.view) for it in everyone if it is not player]
        player.pick("Online")
        return player

    def deaf(view):
        """All share one keyboard."""
        view.controls.take_presses()
        view.controls._consumed |= view.controls._keyboard.down()
        view.on_update(1 / 60)

    yield add
    for player in everyone:
        player.view.session = None


def join_by_keys(guest, first, tidy=lambda it: it):
    guest.tap("down", "enter")
    for label in "Address", "Code":
        text = tidy(first.value(label))
        guest.type(text), guest.tap("enter")
    guest.wait(10)


@pytest.fixture
def match(online):
    first, second = online(), online()
    first.tap("enter")
    join_by_keys(second, first)
    return first, second


def test_no_port_is_open_until_a_player_chooses_to_host_nor_after_backing_out(online, monkeypatch):
    opened, make = [], socket.socket
    monkeypatch.setattr(socket, "socket", lambda *it: opened.append(make(*it)) or opened[-1])
    first = online()
    assert first.sees() == ["Online", "Host a game", "Join a game", "Back"] and not opened
    first.tap("enter")
    assert first.value("Address") == "{}:{}".format(*opened[0].getsockname())
    first.tap("escape", "escape")
    assert [it.fileno() for it in opened] == [-1] and first.sees()[0] == "Race"


def test_both_get_the_same_new_level_and_play_it_to_the_end(match):
    first, second = match
    assert first.sees() == second.sees() == []
    second.hold("d", 60)
    assert first.sees() == second.sees() == ["Player 2 wins", "Play again", "Load", "Title"]
    assert places(first.view.world) == places(second.view.world) != places(build())


def test_play_again_is_a_rematch_that_waits_for_both(match):
    first, second = match
    seen = []
    for _ in range(2):
        seen.append(places(first.view.world))
        first.hold("d", 60)
        second.tap("enter"), second.wait(10)
        news = [it.view.playthrough.news for it in match]
        assert news == ["Player 2 wants to play again", "Waiting for player 1"]
        first.tap("enter"), first.wait(10)
        assert first.sees() == second.sees() == []
        assert places(first.view.world) == places(second.view.world) not in seen
    first.wait(150)
    assert not first.view.session.ended


def test_player_who_leaves_is_asked_first_and_the_other_is_told(match):
    first, second = match
    second.tap("escape")
    assert [row.label for row in second.page.rows if not row.press] == ["Save", "Load"]
    second.pick("Title"), second.pick("Leave")
    assert (first.sees()[0], first.view.playthrough.news) == (
        "The match is over",
        "Player 2 has left.",
    )
    first.tap("enter", "up", "up", "up", "up", "up", "enter")
    assert first.sees() == [] and first.view.session is None


def test_all_see_who_has_come_and_a_guest_can_back_out(online):
    first, second = (online(lambda seed: build(seed, 3), 3) for _ in "ab")
    first.tap("enter")
    join_by_keys(second, first, lambda it: it.lower().replace("-", "").replace(":", " "))
    for player, expected in (first, ["You", "Here"]), (second, ["Here", "You"]):
        assert [player.value(f"Player {n}") for n in (1, 2, 3)] == [*expected, "Not here yet"]
    second.tap("escape")
    assert first.value("Player 2") == "Not here yet" and second.sees()[0] == "Join a game"


def test_guest_with_another_build_is_told_what_differs_and_the_host_waits_on(online):
    first, other = online(), online(lambda seed: build(seed, y=1))
    first.tap("enter")
    code = first.value("Code")
    join_by_keys(other, first)
    assert "entity 2's Position.y" in other.page.notice and "Position.y" in first.page.notice
    join_by_keys(second := online(), first)
    assert first.view.session.code == code and first.sees() == second.sees() == []


def test_host_copies_both_and_the_guest_pastes_them_at_once(online, window, monkeypatch):
    clipboard = []
    monkeypatch.setattr(window, "set_clipboard_text", clipboard.append)
    first, second = online(), online()
    first.tap("enter", "enter")
    second.tap("down", "enter")
    second.type(clipboard[0]), second.tap("enter"), second.wait(10)
    assert first.sees() == second.sees() == []


def test_mistyped_code_says_so_and_keeps_what_was_typed(online):
    (guest := online()).tap("down", "enter")
    guest.type(HERE), guest.tap("enter"), guest.type("oops"), guest.tap("enter")
    assert "The host's code is like" in guest.page.notice
    assert [row.text_box.text for row in guest.page.rows[:2]] == [HERE, "oops"]


def test_lobby_in_the_level_is_refused(window):
    with pytest.raises(MienError, match="A Lobby goes in the view's screens"):
        Player(window, WorldView(World(resources=[Lobby()])))


def furthest(world):
    return max(x for x, _ in places(world))


def screens_for(level, is_over=lambda: False, has_system=False):
    def play(world: World):
        if world.is_in(world.resources, "playing"):
            level.step()

    playing, over = State("playing", *[Playing()] * (not has_system)), State("over")
    moves = [playing.to(over).when(is_over), playing.to(told := State("told")).on(Left)]
    machine = Machine("s", states=[playing, over, told], transitions=moves)
    return World(systems=[play] * has_system, resources=[machine, Input()])


@pytest.mark.parametrize(("stop", "screen"), [(30, "playing"), (36, "over")])
def test_screens_act_only_on_true_ticks(window, stop, screen):
    level, network, guessed = build(), Network(delay=6), []
    own, other = (Session(it, network.link(n), n, 2) for n, it in enumerate([level, build()], 1))
    screens = screens_for(level, lambda: furthest(level) >= 33)
    player = Player(window, WorldView(level, screens=screens, controls={}, session=own))

    def meanwhile():
        network.tick()
        other.step(["right"] * (other.world.tick < stop))
        guessed.append(furthest(level))

    player.meanwhile = meanwhile
    player.wait(120)
    assert max(guessed) > 33 and furthest(level) == furthest(other.world) == stop
    assert screens.states(screens.resources) == [screen] and level.tick > 100


def test_no_key_stays_held_in_the_level_after_a_match(window):
    level, network = build(), Network()
    own, other = (Session(it, network.link(n), n, 2) for n, it in enumerate([level, build()], 1))
    player = Player(window, WorldView(level, controls={}, session=own))
    player.meanwhile = lambda: other.step(["right"])
    player.wait(20)
    other.close()
    player.wait()
    player.view.session, before = None, furthest(level)
    player.wait(10)
    assert furthest(level) == before > 10


def test_screens_are_told_that_nobody_answers_and_the_level_does_not_start(window):
    level, stepped = build(), []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as nobody:
        nobody.bind((HERE, 0))
        session = join(level, f"{HERE}:{nobody.getsockname()[1]}", "AAAA-AAAA-AAAA", timeout=1)
        screens = World(systems=[lambda: stepped.append(level.step())], resources=[Input()])
        told = screens_for(level, has_system=True)
        Player(window, WorldView(level, screens=told, session=session)).wait(70)
        Player(window, WorldView(level, screens=screens, session=session)).wait(10)
    assert told.states(told.resources) == ["told"] and stepped and level.steps == 0


@pytest.mark.parametrize("has_new_view", [False, True])
def test_match_starts_from_a_button_in_a_frame_that_has_two_ticks(window, has_new_view):
    level, sessions = build(), []

    def go_online():
        sessions.append(host(level, port=0, bind=HERE))
        if has_new_view:
            window.show_view(WorldView(level, session=sessions[0]))
        else:
            player.view.session = sessions[0]

    title, playing = State("title", Menu(Button("Host", "host"))), State("playing", Playing())
    moves = [title.to(playing).when(pressed("host")).do(go_online)]
    screens = World(resources=[Machine("s", states=[title, playing], transitions=moves), Input()])
    player = Player(window, WorldView(level, screens=screens, controls={}))
    player.event("on_key_press", 65293, 0)
    player.view.on_update(3 / 60)
    player.event("on_key_release", 65293, 0)
    with sessions[0] as first, join(other := build(), f"{HERE}:{first.port}", first.code) as second:
        assert difference(level.snapshot(), other.snapshot()) is None
        for _ in range(20):
            first.step(), second.step()
        assert level.tick > 10
