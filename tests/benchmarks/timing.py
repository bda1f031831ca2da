import gc
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from statistics import median
from time import perf_counter
from unittest.mock import patch


def race(jobs, rounds, calls=1):
    """The median seconds a call of each job. They take turns, so noise falls on all alike."""
    gc.collect()
    gc.freeze()  # or each would pay for collecting the others' objects
    times = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            for _ in range(calls):
                started = perf_counter()
                job()
                times[name].append(perf_counter() - started)
    gc.unfreeze()
    return {name: median(seconds) for name, seconds in times.items()}


def alone(function, *arguments):
    """Call it in a new process: a heap that earlier work has churned scatters objects about."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def no_draw_calls():
    """Leaves out the graphics card's part. With software GL, that would count as the CPU's time."""
    with ExitStack() as patches:
        for module in [it for name, it in sys.modules.items() if name.startswith("pyglet")]:
            for name in list(getattr(module, "__dict__", ())):
                if name.startswith(("glDrawArrays", "glDrawElements", "glMultiDraw")):
                    patches.enter_context(patch.object(module, name, lambda *_: None))
        yield


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")
    print(flush=True)
