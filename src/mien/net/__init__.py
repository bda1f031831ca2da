"""Rollback netplay. Each computer runs the whole game, and only input is sent.

A missing input is guessed to be as it was. When a guess proves wrong, the world is restored and
run again.
"""

from mien.net.desync import Desync
from mien.net.endings import Refused
from mien.net.session import Link, Session
from mien.net.udp import host, join
from mien.world import Left

__all__ = ["Desync", "Left", "Link", "Refused", "Session", "host", "join"]
