"""Explanations, checks and diagrams, as data. Asking changes nothing."""

from mien.inspect.checks import Finding, check
from mien.inspect.diagrams import diagram
from mien.inspect.explanation import Explanation, explain
from mien.inspect.reasons import Reason

__all__ = ["Explanation", "Finding", "Reason", "check", "diagram", "explain"]
