"""The screens of a `Game`. To change them, copy this file, and pass `screens=make_screens`."""

from dataclasses import replace

from mien import Machine, State, World, child, not_
from mien.arcade.playthrough import Playthrough
from mien.scene import Button, Flash, Input, Menu, Next, Options, Playing, Text, pressed


# The buttons send events, since the level would hear a named action too.
class Play: ...


class Save: ...


class Load: ...


class GoOnline: ...


class Adjust: ...


class Leave: ...


class Quit: ...


def is_over(game: Playthrough) -> bool:
    return game.is_over


def is_unsaved(game: Playthrough) -> bool:
    return game.is_unsaved


def start(game: Playthrough) -> None:
    game.new_game()


def play_again(game: Playthrough) -> None:
    game.play_again()


def note_kept(game: Playthrough) -> None:
    game.note_kept()


def go_in(game: Playthrough) -> None:
    game.is_under_way = True


def go_out(game: Playthrough) -> None:
    game.leave()


def close(game: Playthrough) -> None:
    game.quit()


INK = 17, 20, 33
DIM = Flash((0, 0, 0), seconds=None, alpha=130)
LOAD = Button("Load", Load(), enabled="is_alone", shows=Playthrough)
SAVE = Button("Save", Save(), enabled="is_alone", shows=Playthrough)
AGAIN = Button("Play again", Play(), enabled="can_play_again")
OPTIONS, TITLE = Button("Options", Adjust()), Button("Title", Leave())


def line(text: str) -> object:
    """In a corner and on a panel, so that the game's own texts cannot make it unreadable."""
    label = Text(text, 16, shows=Playthrough, window="bottom left", width=580, background=INK)
    return child("line", label)


def make_screens(game: Playthrough) -> World:
    online = [Button("Online", GoOnline())] if game.lobby else []
    rows = Button("Play", Play()), LOAD, *online, OPTIONS, Button("Quit", Quit())
    title = State("title", Menu(*rows, title=game.name), line("{warning}"))
    first_options, first_load = State("first_options", Options()), State("first_load", game.slots)
    lobby = State("lobby", *filter(None, [game.lobby]))
    outside = State("outside", *game.cover, children=[title, first_options, first_load, lobby])

    rows = Button("Resume", Next()), SAVE, LOAD, OPTIONS, TITLE
    paused = State("paused", Menu(*rows, title="Paused", back=Next()))
    verdict = Menu(AGAIN, LOAD, TITLE, title="{verdict}", shows=Playthrough)
    over = State("over", verdict, line("{news}"), *game.ending)
    front = State("front", children=[paused, over])
    options, loading = State("options", Options()), State("loading", game.slots)
    saving = State("saving", replace(game.slots, saving=True))
    rows = Button("Stay", Next()), Button("Leave", Leave())
    asking = State("asking", Menu(*rows, title="Leave, and lose this game?", back=Next()))
    playing = State("playing", Playing())
    menus = State("menus", DIM, children=[front, options, saving, loading, asking])
    inside = State("inside", children=[playing, menus], on_enter=go_in, on_exit=go_out)

    moves = [
        title.to(playing).on(Play).do(start),
        title.to(first_load).on(Load),
        title.to(lobby).on(GoOnline),
        title.to(first_options).on(Adjust),
        title.on(Quit).do(close),
        *(it.to(title).when(pressed("back")) for it in (first_options, first_load, lobby)),
        lobby.to(playing).when(pressed("started")),
        *(it.to(playing).when(pressed("loaded")).do(note_kept) for it in (first_load, loading)),
        *(it.to(over).when(is_over) for it in (playing, paused, asking)),
        playing.to(paused).when(pressed("pause")),
        paused.to(playing).when(pressed("pause")),
        paused.to(playing).on(Next),
        paused.to(saving).on(Save),
        saving.to(saving).when(pressed("saved")).do(note_kept),
        front.to(loading).on(Load),
        front.to(options).on(Adjust),
        # `resume` goes back to whichever menu led here.
        *(it.to(front.resume()).when(pressed("back")) for it in (options, saving, loading)),
        paused.to(asking).on(Leave).when(is_unsaved),
        asking.to(paused).on(Next),
        menus.to(title).on(Leave),
        over.on(Play).when(is_over).do(play_again),
        over.to(playing).when(not_(is_over)),
    ]
    machine = Machine("screens", states=[outside, inside], transitions=moves)
    return World(resources=[machine, game, Input()])
