"""Carrying out one transition. Whatever that causes is queued, and never run from here."""
