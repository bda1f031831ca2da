"""Going online from the menus, and a match's screens. Every socket is on 127.0.0.1."""

import socket
from dataclasses import dataclass

import pytest
from arcade import key

from links import Network
from mien import Machine, MienError, Pause, Query, State, World, difference
from mien.arcade import Game, WorldView
from mien.net import Left, Session, host, join
from mien.scene import Button, GameOver, Input, Lobby, Menu, Next, Playing, Position, Say, pressed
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


@dataclass
class Wins:
    count: int = 0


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
    for number, player in enumerate([first, second], 1):
        assert player.value(f"You are player {number}") == "Waiting for player 3"
    second.tap("escape")
    assert first.value("You are player 1") == "Waiting for players 2 and 3"
    assert second.sees()[0] == "Join a game"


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


def test_pasting_both_works_in_either_box_and_over_what_was_tried_before(online):
    first, second = online(), online()
    second.tap("down", "enter")
    for ups in range(2):
        first.tap("enter")
        address, code = first.value("Address"), first.value("Code")
        second.type(f"{address} {code}")
        assert [row.text_box.text for row in second.page.rows[:2]] == [address, code]
        second.meanwhile = lambda: None  # the host is busy, so the guest gives up
        second.tap("enter", "escape", *["up"] * ups), first.tap("escape")
    second.type(f"{HERE}:9 {code}")
    assert second.page.rows[0].text_box.text == f"{HERE}:9"


def test_second_match_needs_only_the_new_address_and_code_to_be_typed(match):
    first, second = match
    first.hold("d", 60)
    for player in match:
        player.pick("Title"), player.pick("Online")
    first.tap("enter")
    join_by_keys(second, first)
    assert first.sees() == second.sees() == []
    assert places(first.view.world) == places(second.view.world)


def test_enter_goes_on_from_the_address_each_time(online):
    (guest := online()).tap("down", "enter")
    guest.type(HERE), guest.tap("enter", "up", "enter"), guest.type("AB")
    assert [row.text_box.text for row in guest.page.rows[:2]] == [HERE, "AB"]


def test_host_sees_the_newer_of_copying_and_a_refusal(online):
    first, other = online(), online(lambda seed: build(seed, y=1))
    first.tap("enter", "enter")
    join_by_keys(other, first)
    assert "Position.y" in first.page.notice
    first.tap("enter")
    assert first.page.notice == "Copied."


def at_the_start(online, build=build):
    """The first has just found that all have come, in a frame that was too short for a tick."""
    first, second = online(build), online(build)
    first.tap("enter"), second.tap("down", "enter")
    second.type(f"{first.value('Address')} {first.value('Code')}")
    second.event("on_key_press", key.ENTER, 0), second.event("on_key_release", key.ENTER, 0)
    while not first.view.session.has_begun:
        first.wait(1)
    first.view.on_update(0)
    return first, second


def test_escape_as_the_match_starts_does_not_start_a_game_alone(online):
    first, second = at_the_start(online)
    first.tap("escape"), first.wait(10)
    assert first.view.session and not first.view.session.ended and second.sees() == []


def test_match_starts_after_a_pause_of_the_clock_at_that_moment(online):
    first, _ = at_the_start(online)
    first.view.clock.paused = True
    first.wait()
    first.view.clock.paused = False
    first.wait()
    assert first.sees() == []


def test_level_in_a_match_does_not_hear_the_ready_made_menus_of_the_screens(online):
    heard = set()

    def listening(seed):
        def listen(keys: Input):
            heard.update(keys.held, keys.pressed)

        return World(systems=[listen], resources=[Input()])

    first, _ = at_the_start(online, listening)
    first.wait(), first.tap("escape"), first.pick("Options"), first.tap("escape"), first.wait(10)
    assert first.sees()[0] == "Paused" and heard == {"pause"}


def test_player_can_go_from_playing_alone_to_a_match_and_back_to_a_save(online):
    first, second = online(), online()
    first.tap("escape"), first.pick("Play"), first.hold("d", 5), first.tap("escape")
    saved = places(first.view.world)
    first.pick("Save"), first.tap("enter"), first.tap("escape"), first.pick("Title")
    first.pick("Online"), first.tap("enter")
    join_by_keys(second, first)
    assert first.sees() == second.sees() == []
    second.hold("d", 60), second.tap("enter"), second.pick("Title"), first.wait(10)
    assert first.view.playthrough.news == "Player 2 has left."
    first.pick("Title"), first.pick("Load"), first.tap("enter"), first.wait()
    assert first.sees() == [] and places(first.view.world) == saved


def test_inspector_can_hold_a_match_up_and_cannot_rewind_it(match):
    first, second = match
    first.tap("f1"), first.wait()
    for name in "Pause", "Back", "Step", "Forward":
        at = first.view.inspector._toolbar.buttons[name]
        first.event("on_mouse_press", at.x, at.y, 1, 0), first.wait(70)
    assert second.view.session.waiting_for == [1]
    first.tap("f1"), second.hold("d", 90)
    assert first.sees()[0] == second.sees()[0] == "Player 2 wins"


def test_line_that_pauses_the_level_is_passed_for_both_by_either(online):
    def talkative(seed):
        intro, racing = State("intro", Say("Ready?"), Pause()), State("racing")
        talk = Machine("talk", states=[intro, racing], transitions=[intro.to(racing).on(Next)])
        world = World(systems=[walk], resources=[talk, Input()])
        for player in 1, 2:
            world.spawn(Position(), Input(player=player))
        return world

    first, second = at_the_start(online, talkative)
    first.hold("d", 60), first.tap("escape"), first.tap("escape")
    assert furthest(first.view.world) == 0 and first.page.speech and second.page.speech
    second.wait(30), second.tap("enter"), second.hold("d", 60)
    assert first.sees()[0] == second.sees()[0] == "Player 2 wins"


def test_key_that_is_tapped_during_a_hitch_moves_the_focus_once(online):
    (first := online()).event("on_key_press", key.DOWN, 0)
    first.view.on_update(1)
    first.event("on_key_release", key.DOWN, 0), first.tap("enter")
    assert first.sees()[0] == "Join a game"


def test_hosts_page_fits_a_small_window_with_four_players(online):
    (first := online(players=4)).tap("enter")
    first.view._panes.refresh(640, 480)
    assert len(first.view._panes.live[-1].boxes) == len(first.page.rows)


def test_profile_counts_a_win_once_and_not_one_that_was_only_guessed(window, tmp_path):
    def counting(on_win):
        def count(world: World):
            if furthest(world) == 33 and not world.resource(Wins).count:
                world.resource(Wins).count = 1
                world.after_tick(on_win)

        world = World(systems=[walk, count], resources=[Wins(), Input()])
        world.spawn(Position(), Input(player=2))
        return world

    def new_game():
        def note():
            wins.count += 1

        wins = Wins()
        return Game(lambda seed: counting(note), "Race", profile=wins, folder=tmp_path)

    player, network = Player(window, game := new_game()), Network(delay=6)
    other = Session(counting(lambda: None), network.link(2), 2, 2)
    game.start(), setattr(game, "session", Session(game.world, network.link(1), 1, 2))
    for stop, expected in (28, 0), (200, 1):
        player.meanwhile = lambda stop=stop: (
            network.tick(),
            other.step(["right"] * (other.world.tick < stop)),
        )
        player.wait(100)
        assert game.session.rollbacks and new_game().profile.count == expected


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
    player.event("on_key_press", key.ENTER, 0)
    player.view.on_update(3 / 60)
    player.event("on_key_release", key.ENTER, 0)
    with sessions[0] as first, join(other := build(), f"{HERE}:{first.port}", first.code) as second:
        assert difference(level.snapshot(), other.snapshot()) is None
        for _ in range(20):
            first.step(), second.step()
        assert level.tick > 10


def test_second_enter_as_a_rematch_begins_does_not_ask_for_another(match):
    first, second = match
    first.hold("d", 60), second.tap("enter"), second.wait(10)
    while first.sees():
        first.event("on_key_press", key.ENTER, 0), first.event("on_key_release", key.ENTER, 0)
        first.wait(1)
    first.wait(10)
    assert second.view.session.want_rematch == []
