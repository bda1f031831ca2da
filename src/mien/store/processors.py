"""esper's processors, in all the shapes that esper itself runs."""

import inspect
import re
from collections.abc import Callable
from functools import lru_cache, partial
from time import process_time
from typing import Any

import esper

from mien.codec.hints import signature_of


def as_processor(system: Any, dt: float) -> Callable[[], object] | None:
    """A function that runs it, with the time step if it takes one.

    None if it is no processor, or if its parameters are annotated as a system's are.
    """
    if system in (esper.process, esper.timed_process):
        return partial(_run_all, dt, system is esper.timed_process)
    method = process_method(system)
    if method is system and not (inspect.ismethod(method) and method.__name__ == "process"):
        return None
    signature = signature_of(method)
    arguments = [dt] if _takes_argument(method) else []
    try:
        filled = [signature.parameters[name] for name in signature.bind(*arguments).arguments]
    except TypeError:
        return None
    hints = " ".join(str(p.annotation) for p in filled if p.annotation is not p.empty)
    words = set(re.findall(r"\w+", hints)) - {"class", "typing", "Optional", "None", "Any"}
    # A Processor's one parameter is the time, whatever it is called, unless it asks for mien's own.
    is_system = (
        words & {"Query", "World"}
        if isinstance(system, esper.Processor)
        else words - {"float", "int"}
    )
    return None if is_system else partial(method, *arguments)


def process_method(system: Any) -> Any:
    """An object's `process` method. Anything else is returned as it is."""
    is_object = isinstance(system, esper.Processor) or not callable(system)
    has_method = not inspect.isclass(system) and callable(getattr(system, "process", None))
    return system.process if is_object and has_method else system


def registered_processors() -> list[Any]:
    """Those given to `esper.add_processor`, which has no public way to list them."""
    return list(esper._processors)  # noqa: SLF001


def _run_all(dt: float, is_timed: bool) -> None:
    """As `esper.process`, which needs all its processors to take the same arguments."""
    for processor in registered_processors():
        started = process_time() if is_timed else 0
        if _takes_argument(processor.process):
            processor.process(dt)
        else:
            processor.process()
        if is_timed:
            esper.process_times[type(processor).__name__] = int((process_time() - started) * 1000)


def _takes_argument(method: Any) -> bool:
    if inspect.ismethod(method):
        return _count_positional(method.__func__) > 1
    return _count_positional(method) > 0


@lru_cache(1024)
def _count_positional(function: Callable[..., object]) -> int:
    parameters = signature_of(function).parameters.values()
    count = 0
    for parameter in parameters:
        if parameter.kind is parameter.VAR_POSITIONAL:
            count += 2  # `*args` has room for both `self` and the time step
        elif parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            count += 1
    return count
