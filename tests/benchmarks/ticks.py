"""The tick, for every contender, at each size."""

from game import PLAIN, roster
from timing import alone, race, table
from with_esper import BareEsper
from with_mien import Mien
from with_objects import IfElif, PythonStatemachine, Transitions, TransitionsByHand

import mien


def with_plain_dataclasses(guards):
    return Mien(guards, PLAIN)


def after_a_save(guards):
    game = with_plain_dataclasses(guards)
    mien.dumps(game.world)
    return game


CONTENDERS = {
    "mien": Mien,
    "mien, plain dataclasses": with_plain_dataclasses,
    "mien, plain, after a save": after_a_save,
    "if/elif": IfElif,
    "bare esper with JSON": BareEsper,
}
PEERS = {
    "transitions": Transitions,
    "transitions, conditions by hand": TransitionsByHand,
    "python-statemachine": PythonStatemachine,
}


def measure(contenders, count, asleep, rounds):
    guards = roster(count, asleep)
    games = {name: make(guards) for name, make in contenders.items()}
    times = race({name: game.tick for name, game in games.items()}, rounds, calls=5)
    results = {name: game.result() for name, game in games.items()}
    for name, result in results.items():
        assert result == results["if/elif"], f"{name} ended in another world"
    return times


def run(options):
    contenders = CONTENDERS if options.no_peers else CONTENDERS | PEERS
    scenes = {}
    for scene in ("awake", "asleep"):
        times = scenes[scene] = {
            count: alone(
                measure, contenders, count, scene == "asleep", max(8, min(240_000 // count, 120))
            )
            for count in options.sizes
        }
        rows = [
            [
                name,
                *(f"{t[name] * 1000:,.2f} ({t[name] / t['mien']:,.2f}x)" for t in times.values()),
            ]
            for name in contenders
        ]
        table([f"{scene}: ms a tick (against mien)", *(f"{count:,}" for count in times)], rows)
    if options.plot:
        plot(scenes, options.plot)


def plot(scenes, file):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(1, 2, figsize=(10, 4.4), sharey=True, layout="constrained")
    for axis, (scene, times) in zip(axes, scenes.items()):
        for name in next(iter(times.values())):
            if not name.startswith("mien,"):
                values = [t[name] * 1000 for t in times.values()]
                axis.loglog(
                    list(times), values, "o-", label=name, linewidth=3 if name == "mien" else 1.2
                )
        axis.axhline(1000 / 60, color="grey", linestyle=":", label="one frame at 60 Hz")
        axis.set(title=scene.capitalize(), xlabel="guards")
    axes[0].set(ylabel="ms a tick")
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    figure.savefig(file, dpi=90)
