"""A survivors game, on mien, on plain arcade and esper, and as an expert would write it."""

import gc
import os
from statistics import mean, quantiles
from time import thread_time

from frames import lines_of
from timing import no_draw_calls, table

os.environ["ARCADE_HEADLESS"] = "1"
FRAMES, WARM_UP, TURN = 160, 120, 20
SIZES, UNTUNED_SIZE = (1000, 2000), 1500
TIMES = ["tick, ms", "99th percentile", "drawing, ms", "99th percentile", "frame (against mien)"]


def take_turns(window, views, frames):
    """For each view, the ms of its ticks and of its draws."""
    times = [([], []) for _ in views]
    for _ in range(frames // TURN):
        for view, (ticks, draws) in zip(views, times):
            window.show_view(view)
            for _ in range(TURN):
                started = thread_time()
                view.on_update(1 / 60)
                updated = thread_time()
                view.on_draw()
                draws.append((thread_time() - updated) * 1000)
                ticks.append((updated - started) * 1000)
    return times


def play(window, views):
    for view in views:
        view.on_draw()  # so that all of pyglet that it uses has been imported
    with no_draw_calls():
        take_turns(window, views, WARM_UP)
        gc.collect()
        gc.freeze()  # or each would pay for collecting the others' objects
        times = take_turns(window, views, FRAMES)
        gc.unfreeze()
    return times


def compare(window, title, contenders):
    """Each is a name, a view, and its count of lines. Like scores show that they did like work."""
    from horde_game.level import Score

    times = play(window, [view for _, view, _ in contenders])
    frames = [mean(ticks) + mean(draws) for ticks, draws in times]
    rows = []
    for (name, view, lines), parts, frame in zip(contenders, times, frames):
        score = view.world.resource(Score) if hasattr(view, "world") else view.score
        row = [name]
        for part in parts:
            row += f"{mean(part):.1f}", f"{quantiles(part, n=100)[-1]:.1f}"
        row.append(f"{frame:.1f} ({frame / frames[0]:.2f}x)")
        rows.append([*row, *map(str, (score.hits, score.kills, score.gems, lines))])
    table([title, *TIMES, "hits", "kills", "gems", "lines of code"], rows)


def run(options):
    """Times are the CPU's, and means unless they say otherwise.

    Plain arcade moves its sprites and texts in the tick, and the others as they draw, so only
    whole frames compare. Only mien's enemies give way to those ahead, and the scores differ a bit.
    With `--no-peers` it runs on the last release too.
    """
    import arcade
    from horde_game import by_an_expert, on_arcade, on_mien, untuned

    window = arcade.Window(1280, 720, antialiasing=False)
    window.clear = lambda *arguments, **options: None
    rivals = {"arcade and esper": on_arcade, "arcade, by an expert": by_an_expert}
    for size in SIZES:
        contenders = [
            ("mien", on_mien.make_view(size), lines_of(on_mien)),
            ("mien, with walls", on_mien.make_view(size, has_walls=True), lines_of(on_mien)),
        ]
        if not options.no_peers:
            contenders += [(name, it.Game(size), lines_of(it)) for name, it in rivals.items()]
        compare(window, f"{size:,} enemies", contenders)
    contenders = [("mien", untuned.make_view(UNTUNED_SIZE), "")]
    compare(window, f"{UNTUNED_SIZE:,} with cones of sight, and six players", contenders)
