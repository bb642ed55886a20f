"""List a stack's resources on the embedded host."""

import threading
from collections.abc import Iterable

from pulumi_takoform.client.embedded.provisioning import EmbeddedRoutes
from pulumi_takoform.client.replies import Page
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.client.v2.api import Record
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.routes import OWN_ROOT

_PAGE_SIZE = 1000


class OwnedRecord(Record):
    owner: Owner
    paused: bool
    catch_up: int | None
    settings_revision: str | None


def owned_records(transport: Transport, project: str, stack: str) -> list[OwnedRecord]:
    """List the resources whose owner is a stack of this name, in the spaces that the token can see."""
    query: dict[str, str | int] = {"project": project, "stack": stack, "limit": _PAGE_SIZE}
    pages = transport.pages(f"{transport.endpoint}{OWN_ROOT}/owned", query, Page[OwnedRecord])
    return [record for page in pages for record in page.items]


class StackListing:
    """One stack's resources, listed once."""

    def __init__(self, routes: EmbeddedRoutes) -> None:
        self._routes = routes
        self._records: dict[str, OwnedRecord] | None = None
        self._lock = threading.Lock()

    def of_stack(self, project: str, stack: str) -> Iterable[OwnedRecord]:
        with self._lock:
            if self._records is None:
                self._records = self._list(project, stack)
            return self._records.values()

    def get(self, uid: str) -> OwnedRecord | None:
        """Return the resource if it was listed. None does not prove that it is gone.

        State does not name the stack, so the first resource's owner does.
        """
        with self._lock:
            if self._records is None:
                self._records = {}
                if (ownership := self._routes.ownership(uid)) and (owner := ownership.owner):
                    self._records = self._list(owner.project, owner.stack)
            return self._records.get(uid)

    def _list(self, project: str, stack: str) -> dict[str, OwnedRecord]:
        return {record.uid: record for record in owned_records(self._routes.transport, project, stack)}
