"""Components, and live indexes over them. The only package that knows esper is underneath."""

from mien.store.chunks import Chunks
from mien.store.handle import switch_to
from mien.store.indexes import Patch, Tracker
from mien.store.processors import as_processor, process_method, registered_processors
from mien.store.query import Query, QuerySignature, Without
from mien.store.store import Store
