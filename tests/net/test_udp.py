"""`host` and `join`, with sockets of the tests' own on 127.0.0.1."""

import socket
from contextlib import ExitStack, suppress
from random import Random

import pytest

from mien import MienError, Query, World, difference
from mien.net import host, join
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
            session.step(["go"] * (session.world.tick < 10 * session.player))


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
    stranger = keep(join(build(), f"{HERE}:{first.port}", "AAAA-AAAA-AAAA"))
    with pytest.raises(
        MienError, match=r"not answered in 5 seconds\. Check the address and the code"
    ):
        play([first, stranger], 301)
    second = keep(join(build(), f"{HERE}:{first.port}", first.code))
    play([first, second], 9)
    assert second.player == 2 and first.world.tick > 0


def test_different_game_is_refused(keep):
    first, other = keep(host(build(), port=0, bind=HERE)), build()
    other.get(1, Position).x = 1
    with pytest.raises(MienError, match="has a different game"):
        play([first, keep(join(other, f"{HERE}:{first.port}", first.code))], 5)
    assert first.world.tick == other.tick == 0


def test_noise_and_copies_of_packets_get_no_answer_and_change_nothing(keep, bare):
    def match_by_way_of(relay):
        """Returns the sessions, and all that the guest sent."""
        first, sent = keep(host(build(), port=0, bind=HERE)), []
        second = keep(join(build(), f"{HERE}:{relay.getsockname()[1]}", first.code))
        for _ in range(40):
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
    sessions[2]._guest.seat.player = 2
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
        ("nowhere:1", "AAAAAAAAAAAA", "no computer at the address 'nowhere'"),
    ],
)
def test_wrong_address_or_code_says_so(address, code, message, monkeypatch):
    def unknown(name):
        raise socket.gaierror("Name or service not known")

    monkeypatch.setattr(socket, "gethostbyname", unknown)
    with pytest.raises(MienError, match=message):
        join(build(), address, code)


def test_seat_of_a_guest_who_asks_and_goes_is_given_to_the_next(keep):
    first = keep(host(build(), port=0, bind=HERE))
    with join(build(), f"{HERE}:{first.port}", first.code) as gone:
        gone.step()
    second = keep(join(build(), f"{HERE}:{first.port}", first.code))
    play([first, second], 140)
    assert second.player == 2 and first.world.tick > 0


def test_third_player_is_told_whose_game_is_different(keep):
    first, other = keep(host(build(3), 3, 0, HERE)), build(3)
    other.get(1, Position).x = 1
    second = keep(join(build(3), f"{HERE}:{first.port}", first.code))
    play([first, second], 5)
    third = keep(join(other, f"{HERE}:{first.port}", first.code))
    for session in [third, first, second] * 5:
        with suppress(MienError):
            session.step()
    assert first.ended.startswith("Player 3") and second.ended.startswith("Player 3")


def test_guests_name_the_host_when_it_falls_silent(keep):
    first = keep(host(build(3), 3, 0, HERE))
    guests = [keep(join(build(3), f"{HERE}:{first.port}", first.code)) for _ in "ab"]
    play([first, *guests], 20)
    play([first, guests[0]], 3)
    play(guests, 310)
    assert [guest.left for guest in guests] == [1, 1]
