"""Tests that need a program or GL skip without it, except in CI, where that is a failure."""

import os
import shutil
import sys

import pytest


def unavailable(reason):
    if os.getenv("CI"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def import_arcade():
    try:
        import arcade
    except Exception as error:
        unavailable(f"needs OpenGL: {error}")
    return arcade


def need_x11(*programs):
    if sys.platform != "linux":
        pytest.skip("needs Linux, as pyglet opens its windows on X11 nowhere else")
    need(*programs)


def need(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        unavailable(f"needs {', '.join(missing)}")
