"""The only importer of esper: components, and live queries over them. Knows no machines."""

from collections.abc import Callable
from typing import Any

from esper import Processor, components_for_entity
from esper import entity_exists as exists
from esper import try_component as fetch

from mien.store.pages import Pages
from mien.store.query import Query, Shape, Without
from mien.store.store import Patch, Store

components_of: Callable[[int], tuple[Any, ...]] = components_for_entity

# `components_of`, `exists` and `fetch` read the current world: call `Store.activate` first.
__all__ = [
    "Pages",
    "Patch",
    "Processor",
    "Query",
    "Shape",
    "Store",
    "Without",
    "components_of",
    "exists",
    "fetch",
]
