"""The README, the manual and the examples run, and say what the code does."""

import re
import runpy
import subprocess
import sys
import tomllib
from importlib import import_module
from inspect import get_annotations, isclass
from pathlib import Path

import pytest

from machine_needs import need

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "demo" / "examples").glob("*.py"))

# In place of the event loop: a second of frames, with the inspector open for the last.
SHORT_RUN = """
import arcade
import mien.arcade.clock
mien.arcade.clock.perf_counter = lambda: 0.0  # or a busy computer would run fewer ticks a frame
def run(view=None):
    window = arcade.get_window()
    view = view or window.current_view
    window.show_view(view)
    for _ in range(10):
        view.on_update(0.1)
    view.inspector.open()
    view.on_draw()
arcade.run = run
"""
# A page's test functions, as pytest would run them.
RUN_TESTS = "\n[test() for name, test in list(globals().items()) if name.startswith('test_')]"


def run(code, folder, request):
    """What the program prints. It is a file of its own, as a reader would have it."""
    (folder / "game.py").write_text(code + RUN_TESTS, encoding="utf-8")
    runner = "import runpy; runpy.run_path('game.py', run_name='__main__')"
    if "import arcade" in code or "mien.arcade" in code:
        request.getfixturevalue("window")
        runner = SHORT_RUN + runner
    command = [sys.executable, "-c", runner]
    if "import arcade.gui" in code and sys.platform == "linux":  # which needs a display
        need("xvfb-run")
        command = ["xvfb-run", "-a", "env", "-u", "ARCADE_HEADLESS", *command]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [line.rstrip() for line in done.stdout.splitlines()]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_example_runs_and_prints_what_it_says(example, tmp_path, request):
    code = example.read_text("utf-8")
    promised = [line[2:] for line in code.partition("# Prints:\n")[2].splitlines()]
    assert run(code, tmp_path, request) == promised


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python")], ids=lambda path: path.name
)
def test_pages_code_runs_from_top_to_bottom_and_prints_what_it_shows(page, tmp_path, request):
    for text in blocks(page, "toml"):
        (tmp_path / text.split()[1]).write_text(text)  # its first line is "# name.toml"
    shown = "".join(blocks(page, "text")).splitlines()
    assert run("\n".join(blocks(page, "python")), tmp_path, request) == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_diagrams_are_what_the_command_prints():
    drawn = [
        found
        for page in PAGES
        for found in re.findall(
            r"`mien (diagram [^`]+)`[^`]*```mermaid\n(.*?)```", page.read_text("utf-8"), re.S
        )
    ]
    assert len(drawn) == sum(len(blocks(page, "mermaid")) for page in PAGES) > 0
    for command, text in drawn:
        done = subprocess.run(
            [sys.executable, "-m", "mien", *command.split()], capture_output=True, cwd=ROOT
        )
        assert done.stdout.decode() == text


def test_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_package_has_the_changelogs_newest_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[0] == version


@pytest.fixture
def maker(window):
    return runpy.run_path(str(ROOT / "docs" / "make_reference.py"))


def test_reference_is_current(maker):
    assert maker["PAGE"].read_text("utf-8") == maker["reference"](), "Run docs/make_reference.py."


def test_reference_has_every_member_that_is_not_listed_as_internal(maker):
    """It asks the classes themselves, where the generator reads their source."""
    sections = maker["PAGE"].read_text("utf-8").split("\n### ")
    entries, missing = dict(it.split("\n", 1) for it in sections), []
    for module in map(import_module, maker["MODULES"]):
        classes = {name: it for name in module.__all__ if isclass(it := getattr(module, name))}
        for name, cls in classes.items():
            own = [base for base in cls.__mro__ if base.__module__.startswith("mien")]
            members = {key for base in own for key in (*vars(base), *get_annotations(base))}
            members -= {key for it in own for key in maker["INTERNAL"].get(it.__name__, "").split()}
            code = re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", entries[name])))
            missing += [f"{name}.{key}" for key in members if key[0] != "_" and key not in code]
    assert missing == []
