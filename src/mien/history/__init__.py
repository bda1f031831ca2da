"""A world's past: snapshots to rewind through, and recordings to play back."""

from mien.history.recorder import Recorder
from mien.history.replay import Replay
from mien.history.rewind import Rewind
