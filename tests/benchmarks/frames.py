"""Whole frames of one game, on mien, in plain arcade, and in arcade as an expert would write it."""

import ast
import inspect
import os
from statistics import mean, median, quantiles
from time import thread_time

from timing import no_draw_calls, table

os.environ["ARCADE_HEADLESS"] = "1"
FRAMES, WARM_UP, TURN = 1200, 60, 60


def lines_of(module):
    """Leaving out blank lines, comments and the docstring."""
    source = inspect.getsource(module)
    code = source.replace(f'"""{ast.get_docstring(ast.parse(source), clean=False)}"""', "")
    return sum(bool(line.strip()) and line.strip()[0] != "#" for line in code.splitlines())


def run(options):
    """Each updates and draws, up to the call that has the graphics card do its part."""
    import arcade
    from guard_game import by_an_expert, on_arcade, on_mien

    window = arcade.Window(1280, 720)
    window.clear = lambda *arguments, **options: None
    ours, plain, expert = on_mien.make_view(), on_arcade.Game(), by_an_expert.Game()
    states = {
        ours: lambda: [ours.world.states(e)[0] for e, _ in ours.world.query(on_mien.Target)],
        plain: lambda: [guard.state for guard in plain.guards],
        expert: lambda: [guard.state for guard in expert.guards],
    }
    times, busy = {view: [] for view in states}, {view: [] for view in states}
    with no_draw_calls():
        for _ in range((WARM_UP + FRAMES) // TURN):
            for view in states:
                window.show_view(view)
                for _ in range(TURN):
                    started = thread_time()
                    view.on_update(1 / 60)
                    view.on_draw()
                    times[view].append((thread_time() - started) * 1000)
                busy[view].append(sum(state != "patrol" for state in states[view]()))
    rows, base = [], median(times[ours][WARM_UP:])
    for name, view, module in (
        ("mien, with rewind", ours, on_mien),
        ("arcade", plain, on_arcade),
        ("arcade, by an expert", expert, by_an_expert),
    ):
        middle, worst = median(played := times[view][WARM_UP:]), quantiles(played, n=100)[-1]
        figures = f"{middle:.1f} ({middle / base:.1f}x)", f"{worst:.1f} ({worst / middle:.1f}x)"
        rows.append([name, *figures, f"{mean(busy[view]):.0f}", str(lines_of(module))])
    header = ["median frame, ms (against mien)", "99th percentile (against its median)"]
    table(["300 guards", *header, "chasing or searching", "lines of code"], rows)
