"""Keep the embedded host's record of each resource's name in its program up to date."""

import threading

from pulumi_takoform.client.replies import Page
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.ownership import OWNER_HEADER, Owner, ProgramName
from pulumi_takoform.form.routes import OWN_ROOT


class ProgramNames:
    """It lists a space's names once, so that an `up` which changes nothing makes no request for each resource."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._url = f"{transport.endpoint}{OWN_ROOT}/program-names"
        self._by_space: dict[str, dict[str, ProgramName]] = {}
        self._lock = threading.Lock()

    def keep(self, space: str, uid: str, owner: Owner) -> None:
        """Send the owner, if the host has another `program_name` or `resource` for it."""
        stored = self._stored(space).get(uid)
        if not (stored and owner.program_name):
            return
        if stored.program_name != owner.program_name or stored.resource not in (None, owner.resource):
            self._transport.request("PUT", f"{self._url}/{uid}", headers={OWNER_HEADER: owner.as_header()})

    def _stored(self, space: str) -> dict[str, ProgramName]:
        with self._lock:
            if space not in self._by_space:
                pages = self._transport.pages(self._url, {"space": space}, Page[ProgramName])
                self._by_space[space] = {item.uid: item for page in pages for item in page.items}
            return self._by_space[space]
