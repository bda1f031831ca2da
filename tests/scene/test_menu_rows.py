"""Menus and dialogue boxes with no window: their rows, and how the world judges a press."""

from dataclasses import dataclass, field
from itertools import pairwise

import pytest

import mien
from links import Network
from mien import ANY, Machine, MienError, Pause, Query, Recorder, Replay, State, World, child
from mien.files import load_machine
from mien.inspect import check
from mien.net import Session
from mien.scene import Button, Field, Input, Menu, Next, Options, Say, choose, feed, pressed
from mien.testing import assert_rolls_back, assert_survives_play


@dataclass
class Buy:
    item: str


@dataclass
class Named:
    name: str


class Browse: ...


@dataclass
class Stock:
    items: list = field(default_factory=lambda: ["potion", "sword", "key"])
    gold: int = 10
    sold: list = field(default_factory=list)

    @property
    def wares(self):
        return [Button(it.title(), Buy(it), enabled=self.gold >= 5) for it in self.items]

    @property
    def can_pay(self):
        return self.gold >= 5


def pay(buy: Buy, stock: Stock):
    stock.items.remove(buy.item)
    stock.sold.append(buy.item)
    stock.gold -= 5


def note(named: Named, stock: Stock):
    stock.items.append(named.name)


answers = Button("Show me", Browse()), Button("No", Next())
greet = State("greet", Pause(), Say("You have {gold}.", *answers, shows=Stock))
rows = "wares", Field("Order", Named, most=8), Button("Leave", Next())
shop = State("shop", Pause(), Menu(*rows, shows=Stock, back=Next()))
idle, bye = State("idle"), State("bye", Say("..."))
moves = [
    greet.to(shop).on(Browse),
    shop.on(Buy).do(pay),
    shop.on(Named).do(note),
    bye.to(idle).on(Next),
    ANY.to(bye).on(Next),
    idle.to(greet).after(0.2),
]
trader = Machine("trader", states=[greet, shop, bye, idle], transitions=moves)


def build(start="shop", **stock):
    world = World(machines=[trader], resources=[Stock(**stock), Input()])
    world.spawn(trader.using(start=start))
    return world


TRADER = 2


def press(world, *arguments, **options):
    choose(world, *arguments, **options)
    world.step()


def test_conversation_goes_by_the_events_of_its_buttons():
    world, seen = build("greet"), []
    for label in "Show me", "Sword", "Leave", None:
        choose(world, label)
        assert world.states(TRADER) == (seen[-1:] or ["greet"])  # nothing happens until the step
        world.step()
        seen += world.states(TRADER)
    assert seen == ["shop", "shop", "bye", "idle"]
    assert world.resource(Stock).sold == ["sword"]


def test_rows_follow_their_data():
    press(world := build(), "Potion")
    with pytest.raises(
        MienError, match=r"no row 'Potion'\. The rows are 'Sword', 'Key', 'Order', 'L"
    ):
        choose(world, "Potion")


def test_quick_second_press_does_not_buy_what_cannot_be_paid_for():
    world = build(gold=5)
    choose(world, "Key"), choose(world, "Potion")
    world.step(3)
    assert (world.resource(Stock).sold, world.resource(Stock).gold) == (["key"], 0)


def test_quick_second_press_does_not_buy_the_row_that_moved_into_its_place():
    world = build()
    choose(world, "Potion"), choose(world, "Potion")
    world.step(3)
    assert world.resource(Stock).sold == ["potion"]


def test_quick_second_press_does_not_skip_a_line_that_has_the_same_words():
    lines = [State(name, Say("...")) for name in ("one", "two", "three")]
    moves = [a.to(b).on(Next) for a, b in pairwise(lines)]
    world = World(resources=[Machine("talk", states=lines, transitions=moves)])
    choose(world), choose(world)
    world.step(3)
    assert world.states(world.resources) == ["two"]


def test_press_whose_menu_has_gone_does_not_count_when_it_comes_back():
    choose(world := build(), "Potion")
    world.change_state(TRADER, idle)
    world.step()
    world.change_state(TRADER, shop)
    world.step()
    assert world.resource(Stock).sold == []


@pytest.mark.parametrize("is_fed", [False, True])
def test_named_action_is_pressed_for_one_step(is_fed):
    heard = []

    def listen(keys: Input):
        heard.append(sorted(keys.pressed))

    world = World(systems=[listen], resources=[Input(), Menu(Button("Wall", "wall"))])
    choose(world, "Wall")
    for _ in range(3):
        if is_fed:
            feed((), world)
        world.step()
    assert heard == [["wall"], [], []]


def test_two_players_named_actions_are_judged_a_step_apart():
    def trade(rows: Query[Input], stock: Stock):
        stock.gold -= 5 * any(keys.pressed for _, keys in rows)

    menu = Menu(Button("Sword", "sword", enabled="can_pay"), shows=Stock)
    world = World(systems=[trade], resources=[menu, Stock(gold=5), Input()])
    world.spawn(Input(player=2))
    choose(world, "Sword"), choose(world, "Sword", player=2)
    world.step(3)
    assert world.resource(Stock).gold == 0


def test_neither_player_wins_every_tie():
    winners = set()
    for wait in 0, 1:
        (world := build(gold=5)).step(wait)
        choose(world, "Potion"), choose(world, "Sword", player=2)
        world.step()
        winners |= {*world.resource(Stock).sold}
    assert winners == {"potion", "sword"}


def test_players_own_menu_hears_only_that_player():
    world = build()
    world.add(TRADER, Input(player=2))
    with pytest.raises(MienError, match="Player 1 has no row 'Key', and no menu"):
        choose(world, "Key")
    press(world, "Key", player=2)
    assert world.resource(Stock).sold == ["key"]


def test_typed_text_is_sent_as_an_event_and_stays_text_in_a_row():
    press(world := build(), "Order", text="{gold} {")
    press(world, "{Gold} {")
    assert world.resource(Stock).sold == ["{gold} {"]


def test_menu_on_a_child_sends_to_its_owner():
    asking, done = State("asking", child("box", Say("Well?"))), State("done")
    machine = Machine("talk", states=[asking, done], transitions=[asking.to(done).on(Next)])
    press(world := World(resources=[machine]))
    assert world.states(world.resources) == ["done"]


def test_event_that_no_machine_can_hear_says_so(caplog):
    press(World(resources=[Say("Hello")]))
    assert "sends Next, which does nothing" in caplog.text


def test_ready_made_menu_can_be_left():
    options, title = State("options", Options()), State("title")
    moves = [options.to(title).when(pressed("back"))]
    world = World(resources=[Machine("s", states=[options, title], transitions=moves)])
    press(world, "Back")
    assert world.states(world.resources) == ["title"]


@pytest.mark.parametrize(
    "start, arguments, options, words",
    [
        ("shop", ["Potoin"], {}, "Did you mean 'Potion'"),
        ("greet", [], {}, "no Say to go on from. The rows are 'Show me', 'No'"),
        ("idle", [], {}, "and no menu"),
        ("shop", ["Order"], {}, "needs text="),
        ("shop", ["Order"], {"text": "far too long"}, "at most 8 letters"),
        ("shop", ["Order"], {"text": "a\nb"}, "of one line"),
        ("shop", ["Key"], {"text": "a"}, "text= is for a Field"),
        ("shop", ["Key"], {"player": 0}, "A player is a whole number"),
    ],
)
def test_wrong_choice_is_named(start, arguments, options, words):
    with pytest.raises(MienError, match=words):
        choose(build(start), *arguments, **options)


@dataclass
class Muddle:
    number: int = 3
    names: tuple = ("potion",)

    def rows(self):
        return []


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: Button("Buy", Buy), r"Write Buy\(\)"),
        (lambda: Button("Buy", pay), "an action, or an event"),
        (lambda: Button("Buy", print), "an action, or an event"),
        (lambda: Button("Buy", ""), "an action, or an event"),
        (lambda: Menu(back=Next), r"Write Next\(\)"),
        (lambda: Menu(buttons="wares"), "needs shows="),
        (lambda: Menu(buttons="wears", shows=Stock), "no field 'wears'"),
        (lambda: Say("{gould}", shows=Stock), "Did you mean 'gold'"),
        (lambda: Say("Hi", [Button("a", "a")]), "one by one"),
        (lambda: Say(3), "Say.text is text"),
        (lambda: Field("Name", Named("a")), "class of an event"),
        (lambda: Field("Name", Browse), "takes the text"),
        (lambda: Field("Name", Named, most=101), "from 1 to 100"),
    ],
)
def test_wrong_menu_is_named(make, words):
    with pytest.raises(MienError, match=words):
        make()


@pytest.mark.parametrize(
    "name, words", [("number", "not 3"), ("names", r"not \['potion'\]"), ("rows", "@property")]
)
def test_field_that_holds_no_rows_is_named(name, words):
    with pytest.raises(MienError, match=f"Muddle.{name} has the rows.*{words}"):
        choose(World(resources=[Muddle(), Menu(buttons=name, shows=Muddle)]), "a")


def test_press_that_is_waiting_is_in_a_save():
    choose(world := build(), "Order", text="axe")
    mien.loads(other := build("idle"), mien.dumps(world))
    other.step()
    assert other.resource(Stock).items[-1] == "axe"


def test_replay_has_the_presses(tmp_path):
    with Recorder(world := build("greet"), tmp_path / "r"):
        press(world, "Show me"), press(world, "Order", text="axe"), press(world, "Axe")
    Replay(other := build("greet"), tmp_path / "r").play()
    assert other.resource(Stock).sold == ["axe"]


def match(network, **stock):
    return [Session(build(**stock), network.link(n), n, 2) for n in (1, 2)]


def run(network, sessions, frames):
    for _ in range(frames):
        network.tick()
        for session in sessions:
            session.step()


@pytest.mark.parametrize("seed", range(4))
def test_one_of_two_players_gets_the_last_potion_and_nobody_the_next_row(seed, tmp_path):
    sessions = match(network := Network(seed, delay=4, jitter=seed, loss=0.2))
    with Recorder(sessions[1].world, tmp_path / "r"):
        run(network, sessions, 30)
        for session in sessions:
            choose(session.world, "Potion", player=session.player)
        run(network, sessions, 150)
    Replay(replayed := build(), tmp_path / "r").play()
    worlds = [replayed, *(it.world for it in sessions)]
    assert [world.resource(Stock).sold for world in worlds] == [["potion"]] * 3
    assert not any(it.ended for it in sessions)


def test_only_numbers_and_typed_text_cross_the_network():
    sessions, sent = match(network := Network(delay=1)), b""
    run(network, sessions, 5)  # since nothing counts until the match has begun
    choose(sessions[1].world, "Order", text="Zoë", player=2)
    choose(sessions[1].world, "Potion", player=2)
    for _ in range(20):
        run(network, sessions, 1)
        sent += b"".join(it[-1] for it in network.flying)
    stock = sessions[0].world.resource(Stock)
    assert (stock.items[-1], stock.sold) == ("Zoë", ["potion"])
    assert "Zoë".encode() in sent and not any(it in sent for it in (b"otion", b"Buy", b"Named"))


def test_computer_cannot_press_for_another_player_in_a_match():
    sessions = match(Network())
    with pytest.raises(MienError, match="cannot press for player 1"):
        choose(sessions[1].world, "Key")


def test_random_tester_reaches_every_transition_of_a_conversation():
    assert assert_survives_play(lambda: build("greet"), [], ticks=400, games=2) == []
    assert_rolls_back(lambda: build("greet"), [], ticks=200)


def test_bot_can_choose_and_the_shrunk_input_says_what(tmp_path):
    def bot(world):
        if world.is_in(TRADER, shop) and world.steps == 3:
            choose(world, "Order", text="poison")

    def has_no_poison(world):
        return "poison" not in world.resource(Stock).items

    with pytest.raises(AssertionError, match="to 1:\n  1 tick: choose 'Order' with 'poison'\n"):
        assert_survives_play(build, [], bot=bot, invariant=has_no_poison, replay=tmp_path / "r")


FILE = """
name = "trader"

[states.greet.components]
Pause = {}
Say = { text = "Well?", buttons = [{ label = "Show me", action = { Browse = {} } }] }

[states.shop.components.Menu]
shows = "Stock"
back = { Next = {} }
buttons = ["wares", { label = "Order", kind = "Named" }, { label = "Wave", action = "wave" }]

[states.secret.components]
Say = { text = "Nobody hears this." }

[[transitions]]
from = "greet"
to = "shop"
on = "Browse"
"""


def test_conversation_can_be_a_machine_file_in_which_check_finds_a_lost_line(tmp_path):
    (path := tmp_path / "trader.toml").write_text(FILE)
    names = {it.__name__: it for it in (Stock, Browse, Named, Pause)}
    machine = load_machine(path, [mien.scene, names])
    press(world := World(resources=[machine, Stock()]), "Show me")
    rows = "wares", Field("Order", Named), Button("Wave", "wave")
    assert world.resource(Menu) == Menu(*rows, shows=Stock, back=Next())
    assert "unreachable: no transition leads to 'secret'" in map(str, check(machine))
