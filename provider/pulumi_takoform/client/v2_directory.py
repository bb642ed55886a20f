"""Answer many look-ups in a v2 space from few requests."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.v2_api import Page, Record, V2Api


@dataclass
class _Space:
    pages: Iterator[Page[Record]]
    complete: bool = False
    by_name: dict[str, Record] = field(default_factory=dict)
    by_uid: dict[str, Record] = field(default_factory=dict)

    def add(self, record: Record) -> None:
        self.by_name[record.name] = self.by_uid[record.uid] = record


class Directory:
    """Each look-up that it cannot answer reads one more page of the space's list, and then asks directly if it must.

    So a thousand look-ups in a small space cost one request, and one look-up in a huge space costs two.
    """

    def __init__(self, api: V2Api) -> None:
        self._api = api
        self._spaces: dict[str, _Space] = {}
        self._lock = threading.Lock()

    def named(self, space: str, name: str, *, cached: bool) -> Record | None:
        known = self._space(space)
        if cached and self._can_answer(known, lambda: name in known.by_name):
            return known.by_name.get(name)
        return self._keep(known, self._api.named(space, name))

    def get(self, space: str, uid: str, *, cached: bool) -> Record | None:
        known = self._space(space)
        if cached and self._can_answer(known, lambda: uid in known.by_uid) and uid in known.by_uid:
            return known.by_uid[uid]
        return self._keep(known, self._api.get(uid))

    def _space(self, space: str) -> _Space:
        return self._spaces.setdefault(space, _Space(self._api.pages(space=space)))

    def _can_answer(self, known: _Space, has_it: Callable[[], bool]) -> bool:
        with self._lock:
            if not (has_it() or known.complete):
                try:
                    page = next(known.pages, None)
                except TakoformError:  # The walk is over, and direct look-ups still work.
                    page = None
                for record in page.items if page else ():
                    known.add(record)
                known.complete = page is not None and page.next_cursor is None
            return has_it() or known.complete

    @staticmethod
    def _keep(known: _Space, record: Record | None) -> Record | None:
        if record is not None:
            known.add(record)
        return record
