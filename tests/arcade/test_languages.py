import json
import subprocess
import sys
from dataclasses import dataclass

import arcade
import polib
import pytest
from arcade import key

from links import Network
from mien import MienError, World, dumps, read_note, save
from mien.arcade import WorldView
from mien.net import Session
from mien.net.session import TIMEOUT
from mien.scene import Button, Input, Menu, Options, SaveSlots, Text
from mien.scene.words import Words
from mien.starter import TEMPLATE

STARTERS = TEMPLATE / "assets" / "languages"
GOLD = 'msgid "{gold} gold"\nmsgstr "{gold} Goldstücke"\n'


@dataclass
class Hero:
    name: str = "{gold}"
    gold: int = 7
    speed: float = 1.25
    gems_left: int = 4


@pytest.fixture(autouse=True)
def _english_computer(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en_GB")


@pytest.fixture
def languages(tmp_path):
    def languages(data=GOLD, name="de.po"):
        (folder := tmp_path / "languages").mkdir(exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder

    return languages


@pytest.fixture
def show(window):
    def show(*resources, language=None, **options):
        world, screens = World(resources=[Hero()]), World(resources=[*resources, Input()])
        window.show_view(view := WorldView(world, screens=screens, **options))
        if language:
            view.language = language
        return view

    return show


def entry(original, translation):
    return f"{polib.POEntry(msgid=original, msgstr=translation)}\n"


def label(view, text):
    return Text(text, shows=Hero).filled_in(Hero(), Words.of(view.world).translate)


def page(view):
    view.on_draw()
    return view._menus._refresh()[-1].page


def rows(view):
    return [(row.label, row.value.strip()) for row in page(view).rows]


def press(view, *symbols):
    for symbol in symbols:
        for event in "on_key_press", "on_key_release":
            view.window.dispatch_event(event, symbol, 0)
            view.window.dispatch_events()


def test_label_is_drawn_as_its_translation_would_be(window, languages):
    def picture(view):
        window.show_view(view)
        view.on_draw()
        return arcade.get_image().tobytes()

    def view_of(text, **options):
        world, screens = World(resources=[Hero()]), World()
        world.spawn(Text(text, shows=Hero))
        screens.spawn(Text(text, shows=Hero, window="top"))
        return WorldView(world, screens=screens, **options)

    view = view_of("{gold} gold", languages=languages())
    english = picture(view)
    view.language = "de"
    assert picture(view) == picture(view_of("7 Goldstücke")) != english
    view.language = "en"
    assert picture(view) == english


def test_menu_follows_the_language_and_the_worlds_do_not(show, languages):
    menu = Menu(Button("Play", "play"), Button("{gold} gold", "pay", shows=Hero), title="Shop")
    view = show(menu, languages=languages(entry("Play", "Los") + entry("Shop", "Laden") + GOLD))
    before = dumps(view.world), dumps(view.screens)
    assert (view.language, rows(view)) == ("en", [("Play", ""), ("7 gold", "")])
    view.language = "de"
    assert (page(view).title, rows(view)) == ("Laden", [("Los", ""), ("7 Goldstücke", "")])
    assert (dumps(view.world), dumps(view.screens)) == before


def test_value_is_neither_filled_in_nor_translated(show, languages):
    folder = languages(entry("Hail, {name}", "Hallo, {name}") + entry("{gold}", "Gold"))
    view = show(Menu(title="Hail, {name}", shows=Hero), languages=folder, language="de")
    assert label(view, "Hail, {name}") == page(view).title == "Hallo, {gold}"


@pytest.mark.parametrize(
    "translation",
    [
        *("{gold.__class__}", "{gold[0]}", "{name}", "{}", "{0}", "{gold", "gold}", "{gold!r}"),
        *("{speed:d}", "{speed}", "{gold:>999999999}", "{gold:{speed}}", "{Gold}"),
    ],
)
def test_translation_with_other_fields_warns_once_and_shows_the_original(
    show, languages, caplog, translation
):
    text = "{gold} at {speed:.1f}"
    view = show(languages=languages(f"{GOLD}\n{entry(text, translation)}"))
    for view.language in "de", "en", "de":
        assert label(view, text) == "7 at 1.2"
    assert label(view, "{gold} gold") == "7 Goldstücke"
    assert len(caplog.records) == 1 and "de.po, line 4" in caplog.text


def test_fields_may_be_moved_repeated_or_left_out(show, languages):
    text = "{name}: {gold} at {speed:.1f}"
    folder = languages(entry(text, "{speed:.1f} {{je}} {gold}, {gold}") + entry(":-{", ":-}"))
    view = show(Menu(title=":-{"), languages=folder, language="de")
    assert (label(view, text), page(view).title) == ("1.2 {je} 7, 7", ":-}")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_unfinished_entries_show_the_original(show, languages, caplog, mark, ending):
    header = entry("", "Content-Type: text/plain; charset=CHARSET\n")
    unfinished = f'{entry("a", "")}#, fuzzy\n{entry("b", "B")}#~ msgid "c"\n#~ msgstr "C"\n'
    folder = languages(mark + (header + unfinished + GOLD.strip()).replace("\n", ending))
    view = show(languages=folder, language="de")
    texts = [label(view, text) for text in ("", "a", "b", "c", "{gold} gold")]
    assert texts == ["", "a", "b", "c", "7 Goldstücke"] and not caplog.records


@pytest.mark.parametrize(
    "unused",
    ['msgctxt "x"\nmsgid "a"\nmsgstr "A"', 'msgid "a"\nmsgid_plural "as"\nmsgstr[0] "A"'],
)
def test_context_and_plural_are_reported(show, languages, caplog, unused):
    assert label(show(languages=languages(unused), language="de"), "a") == "a"
    assert "context or plural forms" in caplog.text


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ('msgid "a"\nmsgstr "Hallo', 2),
        ('msgid "a"\nmsgstr Hallo', 2),
        ('msgid "a"\nmsgstr „Hallo“', 2),
        ('msgid "a"\nmsgstr "Sag "Hallo""', 2),
        ('msgid "a"\nmsgid "b"\nmsgstr "B"', 2),
        ('msgid "a"\nmsgstr "A"\n<<<<<<< HEAD', 3),
        ('msgid "a"\nmsgstr "A"\nmsgid "a"\nmsgstr "B"', 3),
        (GOLD.encode("cp1252"), 2),
        (GOLD.encode("utf-16"), 1),
    ],
)
def test_damaged_file_is_an_error_with_its_line(show, languages, data, line):
    with pytest.raises(MienError, match=rf"de\.po,? \(?line {line}\b"):
        show(languages=languages(data))


def test_unknown_language_or_folder_is_an_error(show, languages, tmp_path):
    languages("not a language", "._de.po")
    view = show(languages=languages(), folder=tmp_path)
    with pytest.raises(MienError, match=r"no language 'fr'\. Choose from: en, de\.$"):
        view.language = "fr"
    assert view.language == "en" and not (tmp_path / "settings.json").exists()
    with pytest.raises(MienError, match="with languages="):
        show(language="de")
    with pytest.raises(MienError, match=r"Cannot read the languages in .*nowhere"):
        show(languages=tmp_path / "nowhere")
    with pytest.raises(MienError, match=r"takes a folder of \.po files"):
        show(languages=["de"])


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [("de_AT.UTF-8", "de"), ("pt_BR", "pt-BR"), ("fr:de", "de"), ("en_US:de", "en"), ("C", "en")],
)
def test_first_run_is_in_the_computers_language(show, languages, monkeypatch, wanted, chosen):
    monkeypatch.setenv("LANGUAGE", wanted)
    languages(name="pt-BR.po")
    assert show(languages=languages()).language == chosen


def test_options_goes_through_the_languages_and_the_choice_is_kept(show, languages, tmp_path):
    languages((STARTERS / "de.po").read_bytes())
    options = {"languages": languages(name="eo.po"), "folder": tmp_path}
    view = show(Options(), **options)
    press(view, key.UP, key.UP)
    shown = []
    for _ in range(4):
        shown.append(rows(view)[3])
        press(view, key.ENTER)
    english = "Language", "English"
    assert shown == [english, ("Sprache", "Deutsch"), ("Language", "eo"), english]
    assert json.loads((tmp_path / "settings.json").read_bytes()) == {"language": "de"}
    assert show(**options).language == "de"
    assert "Language" not in dict(rows(show(Options(), folder=tmp_path)))


def test_kept_language_that_the_game_has_lost_is_reported(show, languages, tmp_path):
    (tmp_path / "settings.json").write_text('{"language": "fr", "music": 0.5}')
    view = show(Options(), languages=languages(), folder=tmp_path)
    assert (view.language, view.sounds.music_volume) == ("en", 0.5)
    assert page(view).notice == "settings.json has 'fr', which the game does not have."


def test_options_is_translated_with_its_keys_and_notices(show, tmp_path):
    (tmp_path / "settings.json").write_text('{"language": "de", "musik": 1}')
    controls = [{"left": ["left", "ctrl+f5", "pad2 dpad left"]}, {"pause": []}]
    view = show(Options(), languages=STARTERS, folder=tmp_path, controls=controls)
    assert page(view).title == "Optionen" and page(view).notice.endswith("Meintest du 'music'?")
    assert rows(view) == [
        *(("Musik", "100 %"), ("Effekte", "100 %"), ("Vollbild", "Aus"), ("Sprache", "Deutsch")),
        ("Spieler 1: Links", "Pfeil links, Strg+f5, Pad 2 Steuerkreuz links"),
        *(("Spieler 2: Pause", "nichts"), ("Tasten zurücksetzen", ""), ("Zurück", "")),
    ]


def test_save_is_the_same_in_any_language_and_its_note_is_translated(show, tmp_path):
    slots = SaveSlots(saving=True, note="Gems left: {gems_left}", shows=Hero)
    for language in "en", "de":
        view = show(slots, languages=STARTERS, folder=tmp_path / language, language=language)
        press(view, key.ENTER)
    english, german = (tmp_path / language / "slot1.json" for language in ("en", "de"))
    assert english.read_bytes() == german.read_bytes() and read_note(german) == "Gems left: 4"
    assert page(view).notice == "Gespeichert."

    view = show(SaveSlots(count=2), languages=STARTERS, folder=tmp_path / "en")
    assert list(dict(rows(view))) == ["1.  Gems left: 4", "2.  Empty", "Back"]
    view.language = "de"
    assert list(dict(rows(view))) == ["1.  Übrige Edelsteine: 4", "2.  Leer", "Zurück"]


@pytest.mark.parametrize("damage", [None, b"{", b"[]", b"\xff"])
def test_slot_never_shows_the_note_of_an_earlier_save(show, tmp_path, damage):
    options = {"languages": STARTERS, "folder": tmp_path, "language": "de"}
    press(view := show(SaveSlots(saving=True, note="Paused"), **options), key.ENTER)
    assert rows(view)[0][0] == "1.  Pause"
    save(view.world, tmp_path / "slot1.json", "Later")
    if damage:
        (tmp_path / "slot1.notes").write_bytes(damage)
    assert rows(show(SaveSlots(), **options))[0][0] == "1.  Later"


@pytest.mark.parametrize(
    ("leaver", "reason"),
    [
        (0, "Du hast das Spiel verlassen."),
        (1, "Spieler 2 hat das Spiel verlassen."),
        (None, f"Spieler 2 antwortet seit {TIMEOUT} Sekunden nicht."),
    ],
)
def test_match_says_in_the_language_who_it_waits_for_and_why_it_ended(window, leaver, reason):
    network = Network()
    sessions = [Session(World(), network.link(n), n, 3) for n in (1, 2, 3)]
    view = WorldView(sessions[0].world, session=sessions[0], languages=STARTERS)
    view.language = "de"

    def play(ticks, *others):
        for _ in range(ticks):
            network.tick()
            view.on_tick()
            for session in others:
                session.step([])
        return view._netplay.notice()

    assert play(1) == "Warte auf die Spieler 2 und 3"
    assert play(5, sessions[1]) == "Warte auf Spieler 3"
    assert play(20, *sessions[1:]) == ""
    if leaver is not None:
        sessions[leaver].close()
    assert play(60 * TIMEOUT + 10) == f"Die Partie ist vorbei. {reason}"


def test_game_with_no_languages_does_not_import_the_library(window):
    code = (
        "import sys, arcade, mien, mien.arcade; arcade.Window(); "
        "mien.arcade.WorldView(mien.World()).on_draw(); print('polib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"
