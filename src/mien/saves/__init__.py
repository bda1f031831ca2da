"""A whole world to JSON and back, also when the game has changed in between."""

from mien.saves.api import dumps, load, loads, read_note, save
