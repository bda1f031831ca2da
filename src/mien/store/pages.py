"""Rows kept in ascending entity id, where one change costs the same at any size."""

from bisect import bisect_left, bisect_right
from typing import Any

SHIFT = 10  # 1,024 ids a page


class Pages:
    """Each page is a list of ids and a list of rows, for one range of ids."""

    __slots__ = ("_limit", "_numbers", "by_number", "id_lists", "row_lists")

    def __init__(self) -> None:
        self.fill([], [])

    def fill(self, ids: list[int], rows: list[Any]) -> None:
        """Start again from sorted rows. Whoever is reading the old lists is not disturbed."""
        self.by_number: dict[int, tuple[list[int], list[Any]]] = {}
        start = 0
        while start < len(ids):
            number = ids[start] >> SHIFT
            end = bisect_left(ids, (number + 1) << SHIFT, start)
            self.by_number[number] = ids[start:end], rows[start:end]
            start = end
        self._tidy()

    def put(self, entity: int, row: Any) -> None:
        ids, rows = self.by_number.get(entity >> SHIFT) or self._open(entity >> SHIFT)
        at = bisect_left(ids, entity)
        if at < len(ids) and ids[at] == entity:
            rows[at] = row
        else:
            ids.insert(at, entity)
            rows.insert(at, row)

    def drop(self, entity: int) -> None:
        page = self.by_number.get(entity >> SHIFT)
        if page is not None:
            ids, rows = page
            at = bisect_left(ids, entity)
            if at < len(ids) and ids[at] == entity:
                del ids[at], rows[at]

    def put_all(self, entity: int, new: list[Any]) -> None:
        """For tables where an entity has any number of rows."""
        page = self.by_number.get(entity >> SHIFT)
        if page is not None or new:
            ids, rows = page or self._open(entity >> SHIFT)
            start = bisect_left(ids, entity)
            end = bisect_right(ids, entity, start)
            rows[start:end] = new
            if end - start != len(new):
                ids[start:end] = [entity] * len(new)

    def count(self, entity: int) -> int:
        ids, _ = self.by_number.get(entity >> SHIFT) or ([], [])
        return bisect_right(ids, entity) - bisect_left(ids, entity)

    def _open(self, number: int) -> tuple[list[int], list[Any]]:
        if len(self.by_number) >= self._limit:
            self._tidy()
        at = bisect_left(self._numbers, number)
        page: tuple[list[int], list[Any]] = [], []
        self.by_number[number] = page
        self._numbers.insert(at, number)
        self.id_lists.insert(at, page[0])
        self.row_lists.insert(at, page[1])
        return page

    def _tidy(self) -> None:
        """Empty pages wait for reuse until there are many, as after endless spawning."""
        self._numbers = sorted(number for number, (ids, _) in self.by_number.items() if ids)
        self.by_number = {number: self.by_number[number] for number in self._numbers}
        self.id_lists = [ids for ids, _ in self.by_number.values()]
        self.row_lists = [rows for _, rows in self.by_number.values()]
        self._limit = 2 * len(self.by_number) + 16
