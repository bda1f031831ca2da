"""The stealth game needs nothing of its own in a view."""

from mien_demo.session import Session
from mien_demo.stealth.art import ART
from mien_demo.stealth.screens import CONTROLS
from mien_demo.window.base import SessionView


def stealth_view(session: Session) -> SessionView:
    return SessionView(session, art=ART, controls=CONTROLS, height=240)
