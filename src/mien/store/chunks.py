"""Rows kept in ascending entity id, where one change costs the same at any size."""

from bisect import bisect_left, bisect_right
from typing import Any

SHIFT = 10  # 1,024 ids a chunk


class Chunks:
    """Each chunk is a list of ids and a list of rows, for one range of ids."""

    __slots__ = ("_by_number", "_limit", "_numbers", "row_lists")

    def __init__(self) -> None:
        self.fill([], [])

    def fill(self, ids: list[int], rows: list[Any]) -> None:
        """Start again from sorted rows. Whoever is reading the old lists is not disturbed."""
        self._by_number: dict[int, tuple[list[int], list[Any]]] = {}
        start = 0
        while start < len(ids):
            number = ids[start] >> SHIFT
            end = bisect_left(ids, (number + 1) << SHIFT, start)
            self._by_number[number] = ids[start:end], rows[start:end]
            start = end
        self._tidy()

    def put(self, entity: int, row: Any) -> None:
        ids, rows = self._by_number.get(entity >> SHIFT) or self._open(entity >> SHIFT)
        at = bisect_left(ids, entity)
        if at < len(ids) and ids[at] == entity:
            rows[at] = row
        else:
            ids.insert(at, entity)
            rows.insert(at, row)

    def drop(self, entity: int) -> None:
        chunk = self._by_number.get(entity >> SHIFT)
        if chunk is not None:
            ids, rows = chunk
            at = bisect_left(ids, entity)
            if at < len(ids) and ids[at] == entity:
                del ids[at], rows[at]

    def put_all(self, entity: int, new: list[Any]) -> None:
        """For tables where an entity has any number of rows."""
        chunk = self._by_number.get(entity >> SHIFT)
        if chunk is not None or new:
            ids, rows = chunk or self._open(entity >> SHIFT)
            start = bisect_left(ids, entity)
            end = bisect_right(ids, entity, start)
            rows[start:end] = new
            if end - start != len(new):
                ids[start:end] = [entity] * len(new)

    def _open(self, number: int) -> tuple[list[int], list[Any]]:
        if len(self._by_number) >= self._limit:
            self._tidy()
        at = bisect_left(self._numbers, number)
        chunk: tuple[list[int], list[Any]] = [], []
        self._by_number[number] = chunk
        self._numbers.insert(at, number)
        self.row_lists.insert(at, chunk[1])
        return chunk

    def _tidy(self) -> None:
        """Empty chunks wait for reuse until there are many, as after endless spawning."""
        self._numbers = sorted(number for number, (ids, _) in self._by_number.items() if ids)
        self._by_number = {number: self._by_number[number] for number in self._numbers}
        self.row_lists = [rows for _, rows in self._by_number.values()]
        self._limit = 2 * len(self._by_number) + 16
