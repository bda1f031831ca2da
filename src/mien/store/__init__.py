"""Components, and live indexes over them. The only package that knows esper is underneath."""

from esper import Processor

from mien.store.chunks import Chunks
from mien.store.indexes import Index, Patch, Tracker
from mien.store.query import Query, QuerySignature, Without
from mien.store.store import Store

__all__ = [
    "Chunks",
    "Index",
    "Patch",
    "Processor",
    "Query",
    "QuerySignature",
    "Store",
    "Tracker",
    "Without",
]
