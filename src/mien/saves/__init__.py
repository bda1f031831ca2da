"""A whole world to JSON and back, and what is built on that: rewind and replay."""

from mien.saves.api import dumps, load, loads, save
from mien.saves.recorder import Recorder
from mien.saves.replay import Replay
from mien.saves.rewind import Rewind

__all__ = ["Recorder", "Replay", "Rewind", "dumps", "load", "loads", "save"]
