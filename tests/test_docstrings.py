"""The `>>>` examples in docstrings run, and the names that every game uses have one."""

import doctest
import inspect
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

import mien

EVERYDAY = {
    "mien": "World World.step World.spawn World.despawn World.add World.get World.query "
    "World.send State State.to Machine Machine.using Transition.on Transition.when "
    "Transition.after Transition.do Query child Pause save load",
    "mien.scene": "Position Sprite Text Tween Lifetime GameOver Input feed pressed Menu Button Say",
    "mien.physics": "Body Grid Area Solid",
    "mien.behaviours": "Steer Sight Chase Patrol",
    "mien.arcade": "Game",
    "mien.testing": "assert_survives_play assert_states_survive",
}
PACKAGE = Path(mien.__file__).parent
#: Found by their text, so that no module needs a window before its own test does.
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


def imported(name, request):
    if name.startswith("mien.arcade"):
        request.getfixturevalue("window")
    return import_module(name)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_examples_run_with_only_the_prelude(module, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_DATA_HOME", "HOME", "USERPROFILE"):  # a Game reads the player's folder
        monkeypatch.setenv(variable, str(tmp_path))
    names = {"__name__": "__main__"}
    exec("from mien.prelude import *", names)
    runner, report = doctest.DocTestRunner(verbose=False), []
    for docstring in doctest.DocTestFinder().find(imported(module, request), globs=names):
        runner.run(docstring, compileflags=0, out=report.append)
    assert runner.tries > 0
    assert not runner.failures, "".join(report)


@pytest.mark.parametrize("module", EVERYDAY)
def test_every_name_that_most_games_use_has_an_example(module, request):
    package, parser = imported(module, request), doctest.DocTestParser()
    docs = {name: inspect.getdoc(attrgetter(name)(package)) for name in EVERYDAY[module].split()}
    assert [name for name, doc in docs.items() if not parser.get_examples(doc)] == []
