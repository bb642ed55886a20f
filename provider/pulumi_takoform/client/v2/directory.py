"""Answer many look-ups in a v2 space from few requests."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pulumi_takoform.client.errors import TakoformError, UncertainError
from pulumi_takoform.client.replies import Page
from pulumi_takoform.client.v2.api import Record, V2Api
from pulumi_takoform.text import quote


@dataclass
class _Listing:
    """The part of one space's list that has been read so far."""

    unread_pages: Iterator[Page[Record]]
    complete: bool = False
    by_name: dict[str, Record] = field(default_factory=dict)
    by_uid: dict[str, Record] = field(default_factory=dict)

    def add(self, record: Record | None) -> Record | None:
        if record is not None:
            self.by_name[record.name] = self.by_uid[record.uid] = record
        return record


class Directory:
    """A cache of a host's resources. A look-up uses it only with `cached`, and otherwise asks the host.

    A look-up that misses reads one more page of the space's list, and then asks for the one resource if it must. So a
    thousand look-ups in a small space cost one request, and one look-up in a huge space costs two.
    """

    def __init__(self, api: V2Api) -> None:
        self._api = api
        self._listings: dict[str, _Listing] = {}
        self._lock = threading.Lock()

    def named(self, space: str, name: str, *, cached: bool) -> Record | None:
        listing = self._listing(space)
        if cached and self._can_answer(listing, lambda: name in listing.by_name):
            return listing.by_name.get(name)
        return listing.add(self._api.named(space, name))

    def get(self, space: str, uid: str, *, cached: bool) -> Record | None:
        listing = self._listing(space)
        if cached and self._can_answer(listing, lambda: uid in listing.by_uid) and uid in listing.by_uid:
            return listing.by_uid[uid]
        return listing.add(self._api.get(uid))

    def require(self, space: str, uid: str, *, cached: bool) -> Record:
        """Return a resource that another one refers to. Raises if the host does not have it."""
        record = self.get(space, uid, cached=cached)
        if record is None:
            raise UncertainError(f"{self._api.transport.endpoint} refers to {quote(uid)}, and has no such resource.")
        return record

    def records(self, space: str, *, cached: bool) -> list[Record]:
        """Return every resource in a space."""
        if not (cached and self._listing(space).complete):
            whole = _Listing(iter(()), complete=True)
            for page in self._api.pages(space=space):
                for record in page.items:
                    whole.add(record)
            self._listings[space] = whole
        return list(self._listings[space].by_uid.values())

    def _listing(self, space: str) -> _Listing:
        return self._listings.setdefault(space, _Listing(self._api.pages(space=space)))

    def _can_answer(self, listing: _Listing, is_listed: Callable[[], bool]) -> bool:
        """Say whether the listing has a resource or proves it absent, after one more page if need be."""
        with self._lock:
            if not (is_listed() or listing.complete):
                try:
                    page = next(listing.unread_pages, None)
                except TakoformError:  # No more pages will come, but a request for one resource may still work.
                    page = None
                for record in page.items if page else ():
                    listing.add(record)
                listing.complete = page is not None and page.next_cursor is None
            return is_listed() or listing.complete
