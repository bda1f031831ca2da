"""Tests that need a program, a font or GL skip without it, except in CI, where they fail."""

import os
import shutil
import sys
from pathlib import Path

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


def need_fonts():
    """Returns the folder that they are in."""
    folder = Path("/usr/share/fonts/truetype")
    files = "dejavu/DejaVuSans.ttf", "droid/DroidSansFallbackFull.ttf"
    if not all((folder / file).exists() for file in files):
        unavailable("needs Debian's fonts-dejavu-core and fonts-droid-fallback")
    return folder
