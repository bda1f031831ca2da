"""Machines in TOML files, and changing them while the game runs."""

from mien.files.reader import load_machine
from mien.files.reload import Reloader, replace_machine

__all__ = ["Reloader", "load_machine", "replace_machine"]
