"""`host` and `join`, with sockets of the tests' own on 127.0.0.1."""

import errno
import socket
import threading
from contextlib import ExitStack
from random import Random

import pytest

from mien import MienError, Query, World, difference
from mien.net import Refused, host, join
from mien.scene import Input, Position

HERE = "127.0.0.1"


def walk(rows: Query[Position, Input]):
    for _, at, keys in rows:
        at.x += "go" in keys.held


def build(players=2):
    world = World(systems=[walk])
    for player in range(1, players + 1):
        world.spawn(Position(), Input(player=player))
    return world


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def bare(keep):
    def opened():
        plain = keep(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        plain.bind((HERE, 0))
        plain.setblocking(False)
        return plain

    return opened


def received(plain):
    found = []
    try:
        while True:
            found.append(plain.recvfrom(2000))
    except BlockingIOError:
        return found


def play(sessions, steps):
    for _ in range(steps):
        for session in sessions:
            session.step(["go"] * (session.world.tick < 10 * (session.player or 1)))


def test_four_play_through_the_host_and_a_fifth_finds_it_full(keep):
    first = keep(host(build(4), 4, 0, HERE, delay=3))
    codes = first.code, first.code.lower(), f" {first.code.replace('-', '')} "
    sessions = [first, *(keep(join(build(4), f"{HERE}:{first.port}", code)) for code in codes)]
    play(sessions, 90)
    assert [session.player for session in sessions] == [1, 2, 3, 4]
    for session in sessions:
        assert [at.x for _, at in session.world.query(Position)] == [10, 20, 30, 40]
    with pytest.raises(MienError, match=f"The game at {HERE}:{first.port} is full"):
        play([*sessions, keep(join(build(4), f"{HERE}:{first.port}", first.code))], 5)
    sessions[2].close()
    play(sessions, 3)
    assert [session.left for session in sessions] == [3] * 4


def test_wrong_code_gets_no_answer_and_no_seat(keep):
    first = keep(host(build(), port=0, bind=HERE))
    stranger = keep(join(build(), f"{HERE}:{first.port}", "AAAA-AAAA-AAAA", timeout=5))
    with pytest.raises(
        MienError,
        match=r"not answered in 5 seconds\. Check the address, the code, and the host's firewall",
    ):
        play([first, stranger], 301)
    second = keep(join(build(), f"{HERE}:{first.port}", first.code))
    play([first, second], 9)
    assert second.player == 2 and first.world.tick > 0


def test_noise_and_copies_of_packets_get_no_answer_and_change_nothing(keep, bare):
    def match_by_way_of(relay):
        """Returns the sessions, and all that the guest sent."""
        first, sent = keep(host(build(), port=0, bind=HERE)), []
        second = keep(join(build(), f"{HERE}:{relay.getsockname()[1]}", first.code))
        for _ in range(50):
            play([first, second], 1)
            for data, sender in received(relay):
                if sender[1] != first.port:
                    sent.append(data)
                    guest = sender
                relay.sendto(data, guest if sender[1] == first.port else (HERE, first.port))
        return first, second, sent

    (_, _, earlier), (first, _, own) = match_by_way_of(bare()), match_by_way_of(bare())
    stranger, random = bare(), Random(0)
    for data in [*earlier, *own, b"", *(random.randbytes(n) for n in range(1, 1500, 20))]:
        stranger.sendto(data, (HERE, first.port))
        first.step()
    assert received(stranger) == [] and first.ended is None
    assert [at.x for _, at in first.world.query(Position)] == [10, 20]


def test_player_who_claims_anothers_number_is_ignored(keep):
    first = keep(host(build(3), 3, 0, HERE))
    sessions = [first, *(keep(join(build(3), f"{HERE}:{first.port}", first.code)) for _ in "ab")]
    play(sessions, 9)
    sessions[2]._link.seat.player = 2
    sessions[2].close()
    play(sessions[:2], 9)
    assert first.ended is None


def test_port_in_use_says_so_and_leaves_the_world_free(bare):
    port, world = bare().getsockname()[1], build()
    before = world.snapshot()
    with pytest.raises(MienError, match=f"Cannot host at {HERE}:{port}: .* pass another as port="):
        host(world, port=port, bind=HERE)
    world.restore(before)
    assert difference(before, world.snapshot()) is None


@pytest.mark.parametrize(
    ("address", "code", "message"),
    [
        (f"{HERE}:port", "AAAAAAAAAAAA", "The address to join is like"),
        (f"{HERE}:70000", "AAAAAAAAAAAA", "The address to join is like"),
        (f"{HERE}:1", "AAAA-0000", "The host's code is like"),
    ],
)
def test_wrong_address_or_code_says_so(address, code, message):
    with pytest.raises(MienError, match=message):
        join(build(), address, code)


def test_seat_of_a_guest_who_asks_and_goes_is_given_to_the_next(keep):
    first = keep(host(build(), port=0, bind=HERE))
    with join(build(), f"{HERE}:{first.port}", first.code) as gone:
        gone.step()
    second = keep(join(build(), f"{HERE}:{first.port}", first.code))
    play([first, second], 140)
    assert second.player == 2 and first.world.tick > 0


def guest_of(first, world, **options):
    return join(world, f"{HERE}:{first.port}", first.code, **options)


@pytest.mark.parametrize("players", [2, 3])
def test_guest_with_another_game_is_told_what_differs_and_the_host_waits_on(keep, players):
    first, other, errors = keep(host(build(players), players, 0, HERE)), build(players), []
    early = [keep(guest_of(first, build(3))) for _ in range(players - 2)]
    other.get(1, Position).x = 1
    for session in [first, *early, keep(guest_of(first, other))] * 12:
        try:
            session.step()
        except MienError as error:
            errors.append((isinstance(error, Refused), str(error)))
    differs = "has a different game. What differs is entity 1's Position.x."
    assert sorted(errors) == [(False, f"Player 1 {differs}"), (True, f"Player {players} {differs}")]
    play([first, *early, keep(guest_of(first, build(players)))], 20)
    assert first.world.tick > 10 and other.tick == 0


def test_all_see_who_has_come_and_a_guest_who_leaves_frees_the_seat(keep):
    first = keep(host(build(3), 3, 0, HERE))
    with guest_of(first, build(3)) as gone:
        play([first, gone], 9)
        assert (first.waiting_for, gone.waiting_for, gone.player) == ([3], [3], 2)
    play([first], 1)
    assert (first.waiting_for, first.ended, first.has_begun) == ([2, 3], None, False)
    play(sessions := [first, *(keep(guest_of(first, build(3))) for _ in "ab")], 60)
    assert [at.x for _, at in sessions[2].world.query(Position)] == [10, 20, 30]


def test_guest_is_told_when_the_host_backs_out(keep):
    first = keep(host(build(3), 3, 0, HERE))
    play([first, second := keep(guest_of(first, build(3)))], 9)
    first.close()
    second.step()
    assert (second.ended, second.left) == ("Player 1 has left.", 1)


def test_presses_in_the_lobby_do_not_happen_in_the_match(keep):
    heard = []

    def listen(rows: Query[Input]):
        heard.extend(action for _, keys in rows for action in keys.pressed)

    worlds = [World(systems=[listen], resources=[Input()]) for _ in "ab"]
    first = keep(host(worlds[0], port=0, bind=HERE))
    first.step(["resign"], clicks=[("fire", (1, 1))])
    second = keep(guest_of(first, worlds[1]))
    for _ in range(30):
        first.step(pressed=["early"] * (not first.has_begun)), second.step()
    assert first.world.tick > 10 and heard == []


def test_copy_of_a_guests_first_packet_does_not_keep_it_from_its_seat(keep, bare):
    first, relay, copier = keep(host(build(), port=0, bind=HERE)), bare(), bare()
    second = keep(join(build(), f"{HERE}:{relay.getsockname()[1]}", first.code))
    for _ in range(20):
        play([second, first], 1)
        for data, sender in received(relay):
            if sender[1] != first.port:
                copier.sendto(data, (HERE, first.port))  # and it gets there first
                guest = sender
            relay.sendto(data, guest if sender[1] == first.port else (HERE, first.port))
    assert second.player == 2 and second.world.tick > 5


@pytest.mark.parametrize("players", [2, 4])
def test_host_that_stalls_until_the_timeout_is_not_told_that_another_was_silent(keep, players):
    first = keep(host(build(players), players, 0, HERE))
    guests = [keep(guest_of(first, build(players))) for _ in range(players - 1)]
    play([first, *guests], 20)
    play(guests, 30 * 60 + 1)
    play([first], 3)
    assert {it.ended for it in guests} == {"Player 1 has been silent for 30 seconds."}
    assert first.ended == "Player 2 has heard nothing from this computer for too long."


def test_stall_of_some_seconds_is_waited_out(keep):
    first = keep(host(build(), port=0, bind=HERE))
    play(sessions := [first, keep(guest_of(first, build()))], 30)
    play([first], 50)
    assert first.waiting_for == []
    play([first], 20 * 60)
    assert first.waiting_for == [2]
    play(sessions, 60)
    assert [(it.ended, it.waiting_for) for it in sessions] == [(None, [])] * 2
    assert first.world.tick > 70


@pytest.mark.parametrize("has_begun", [False, True])
def test_failed_send_says_why(keep, monkeypatch, has_begun):
    def refuse(*_):
        raise OSError(errno.EHOSTUNREACH, "No route to host")

    first = keep(host(build(), port=0, bind=HERE))
    second = keep(guest_of(first, build(), timeout=1))
    play([first, second], 20 * has_begun)
    monkeypatch.setattr(socket.socket, "sendto", refuse)
    try:
        play([second], 70)
    except MienError as error:
        assert not has_begun and str(error) == second.ended
    assert f"cannot send to {HERE}:{first.port}: No route to host" in second.ended
    assert "Local Network" in second.ended


@pytest.mark.parametrize("form", ["{}:{}", " {} : {} ", "{} {}", "{}: {}\n"])
def test_address_may_be_typed_with_spaces(keep, form):
    first = keep(host(build(), port=0, bind=HERE))
    play([first, keep(join(build(), form.format(HERE, first.port), first.code))], 9)
    assert first.has_begun


@pytest.mark.parametrize("is_known", [True, False])
def test_slow_look_up_of_a_name_holds_nothing_up(keep, monkeypatch, is_known):
    answered, before = threading.Event(), set(threading.enumerate())

    def slowly(name):
        answered.wait(30)
        if is_known:
            return HERE
        raise socket.gaierror("Name or service not known")

    monkeypatch.setattr(socket, "gethostbyname", slowly)
    first = keep(host(build(), port=0, bind=HERE))
    play([first, second := keep(join(build(), f"study:{first.port}", first.code))], 9)
    assert second.waiting_for == [1]
    answered.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    if is_known:
        play([first, second], 9)
        assert second.has_begun
    else:
        with pytest.raises(MienError, match="no computer at the address 'study': Name or service"):
            second.step()


def test_guests_name_the_host_when_it_falls_silent(keep):
    first = keep(host(build(3), 3, 0, HERE))
    guests = [keep(join(build(3), f"{HERE}:{first.port}", first.code, timeout=5)) for _ in "ab"]
    play([first, *guests], 20)
    play([first, guests[0]], 3)
    play(guests, 310)
    assert [guest.left for guest in guests] == [1, 1]
