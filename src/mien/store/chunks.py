"""Rows kept in ascending entity id, where one change costs the same at any size."""

from bisect import bisect_left
from typing import Any

#: A chunk has the rows for 256 ids in a row. It keeps the last byte of each id, in a bytearray,
#: which is searched without visiting an int object for each. So `entity >> 8` is the number of an
#: entity's chunk, and `entity & 255` its byte there.
Chunk = tuple[bytearray, list[Any]]


class Chunks:
    __slots__ = ("_by_number", "_limit", "_numbers", "row_lists")

    def __init__(self) -> None:
        self.fill([], [])

    def fill(self, ids: list[int], rows: list[Any]) -> None:
        """Start again from sorted rows. Whoever is reading the old lists is not disturbed."""
        self._by_number: dict[int, Chunk] = {}
        self.row_lists: list[list[Any]] = []
        start = 0
        while start < len(ids):
            number = ids[start] >> 8
            end = bisect_left(ids, (number + 1) << 8, start)
            last_bytes = [i & 255 for i in ids[start:end]]
            chunk = self._by_number[number] = bytearray(last_bytes), rows[start:end]
            self.row_lists.append(chunk[1])
            start = end
        self._numbers = list(self._by_number)
        self._limit = 2 * len(self._numbers) + 16

    def put(self, entity: int, row: Any) -> None:
        ids, rows = self._by_number.get(entity >> 8) or self._open(entity >> 8)
        last_byte = entity & 255
        at = ids.find(last_byte)
        if at >= 0:
            rows[at] = row
        else:
            at = bisect_left(ids, last_byte)
            ids.insert(at, last_byte)
            rows.insert(at, row)

    def drop(self, entity: int) -> None:
        chunk = self._by_number.get(entity >> 8)
        if chunk is not None and (at := chunk[0].find(entity & 255)) >= 0:
            del chunk[0][at], chunk[1][at]

    def put_all(self, entity: int, new: list[Any]) -> None:
        """For tables where an entity has any number of rows."""
        ids, rows = self._by_number.get(entity >> 8) or self._open(entity >> 8)
        last_byte = entity & 255
        start = bisect_left(ids, last_byte)
        end = start + ids.count(last_byte)
        rows[start:end] = new
        if end - start != len(new):
            ids[start:end] = [last_byte] * len(new)

    def _open(self, number: int) -> Chunk:
        if len(self._by_number) >= self._limit:
            self._drop_empty()
        at = bisect_left(self._numbers, number)
        chunk = self._by_number[number] = bytearray(), list[Any]()
        self._numbers.insert(at, number)
        self.row_lists.insert(at, chunk[1])
        return chunk

    def _drop_empty(self) -> None:
        """Drop the empty chunks, which pile up in a game that keeps spawning and despawning."""
        self._numbers = sorted(number for number, (ids, _) in self._by_number.items() if ids)
        self._by_number = {number: self._by_number[number] for number in self._numbers}
        self.row_lists = [rows for _, rows in self._by_number.values()]
        self._limit = 2 * len(self._by_number) + 16
