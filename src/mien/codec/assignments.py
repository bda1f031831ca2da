"""The attributes that a plain class's `__init__` sets, read from its bytecode.

A load never runs `__init__`. If a class has gained `self.armour = 0` since the save was made, this
is how the loaded object gets that 0.
"""

import dis
import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from mien.codec.hints import signature_of

#: A starting value that only running the code would tell.
UNKNOWN: Any = inspect.Parameter.empty
#: Marks the place of a call such as `super().__init__()` among the assignments.
BASE_INIT = "__init__"
_SELF = object()
_EMPTY = {"BUILD_LIST": list, "BUILD_MAP": dict}


def assignments(init: FunctionType, only_certain: bool = False) -> dict[str, Any]:
    """Each `self.name = ...`, with its value if that is a constant or a parameter's default.

    They are in order, with `BASE_INIT` where a base class's `__init__` is called. `only_certain`
    stops at the first branch.
    """
    steps = list(_steps(init))
    parameters = signature_of(init).parameters
    known = {name: parameter.default for name, parameter in parameters.items()}
    known.update({name: UNKNOWN for op, name in steps if op in ("STORE_FAST", "STORE_DEREF")})
    known.update(dict.fromkeys(list(parameters)[:1], _SELF))
    found: dict[str, Any] = {}
    stack: list[Any] = []  # the top of the interpreter's stack, as far down as it is known
    for op, argument in steps:
        if only_certain and ("JUMP" in op or op in ("FOR_ITER", "PUSH_EXC_INFO")):
            break
        if op.startswith("LOAD") and op != "LOAD_CONST" and argument == BASE_INIT:
            found[BASE_INIT] = UNKNOWN
        if op in ("LOAD_FAST", "LOAD_DEREF"):
            stack.append(known.get(argument, UNKNOWN))
        elif op in ("LOAD_CONST", "LOAD_SMALL_INT"):
            stack.append(argument)
        elif op in _EMPTY and argument == 0:
            stack.append(_EMPTY[op]())
        elif op == "SWAP" and argument <= len(stack):
            stack[-1], stack[-argument] = stack[-argument], stack[-1]
        elif op == "STORE_ATTR" and stack and stack.pop() is _SELF:
            value = stack.pop() if stack else UNKNOWN
            found[argument] = UNKNOWN if argument in found or value is _SELF else value
        elif op != "EXTENDED_ARG":
            stack.clear()
    return found


def _steps(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """Instructions, without the fused and specialised forms that differ between Pythons."""
    for instruction in dis.get_instructions(function):
        if instruction.is_jump_target:
            yield "LABEL", None
        op = instruction.opname.replace("_BORROW", "").replace("_CHECK", "")
        if op.count("_FAST") == 2:
            first, _, second = op.partition("_FAST_")
            yield from zip((f"{first}_FAST", second), instruction.argval)
        else:
            yield op, instruction.argval
