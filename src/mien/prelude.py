"""The names that a game uses, for `from mien.prelude import *`. It does not import arcade."""

from mien import *
from mien.behaviours import *
from mien.physics import *
from mien.scene import *

del systems  # noqa: F821  # each package has its own, and they run by themselves
