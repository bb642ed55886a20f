"""What a browser sends: a posted form, and the search or the trigger in an address."""

import asyncio
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from aiohttp import web

from pulumi_takoform.form.names import LONGEST_PROGRAM_NAME
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.queries import overview, timeline, triggers
from pulumi_takoform.host.store.queries.search import Search
from pulumi_takoform.host.store.queries.triggers import TriggerView
from pulumi_takoform.text import quote

_BODY_SECONDS = 30
_LONGEST_SEARCH = LONGEST_PROGRAM_NAME
_LAST_MINUTE = 10**11  # In the year 5138.


class ListQuery(NamedTuple):
    """The part of a list that an address asks for."""

    search: Search
    page: int
    due: int = 0
    """If it is not 0, only the triggers that are due in this minute."""
    problem: str = ""
    """If it is not empty, only the triggers of the problem with this key."""
    problems_page: int = 1

    @classmethod
    def of(cls, request: web.Request) -> Self:
        """Read it from the address. A space outside the token's has been refused by then."""
        space, text, service, problem = (
            storable(request.query.get(key, "").strip()[:_LONGEST_SEARCH])
            for key in ("space", "q", "service", "problem")
        )
        page, problems_page = (
            requests.whole_number(request.query.get(key, "1"), "The page", 1, requests.MAX_INTEGER)
            for key in ("page", "problems")
        )
        due = requests.whole_number(request.query.get("due", "0"), "due", 0, _LAST_MINUTE)
        return cls(Search(principal_of(request).spaces, space, text, service), page, due, problem, problems_page)

    def narrowed(self, tx: Transaction) -> Search:
        """Return its search, with its minute and its problem worked in."""
        search = timeline.due_at(tx, self.search, self.due) if self.due else self.search.with_text_looked_up(tx)
        return overview.of_problem(tx, search, self.problem) if self.problem else search

    def link(self, **changes: str | int) -> str:
        """Return the query of this list with some parts changed. It starts at the first page, unless one is given."""
        search = {"q": self.search.text, "space": self.search.space, "service": self.search.service}
        query = search | {"due": self.due, "problem": self.problem} | changes
        return f"?{urlencode({key: value for key, value in query.items() if value})}"


def id_in_query(request: web.Request, key: str) -> int:
    """Return a whole number from the address, or 0 if it is not there."""
    return requests.whole_number(request.query.get(key, "0"), key, 0, requests.MAX_INTEGER)


def trigger_named(tx: Transaction, now: float, request: web.Request) -> TriggerView:
    space, name = (requests.path_id(request, key) for key in ("space", "name"))
    if found := triggers.find(tx, now, space, name):
        return found
    raise not_found(f"Space {quote(space)} has no trigger {quote(name)}. It may have been deleted or renamed.")


def refuse_another_origin(request: web.Request) -> None:
    """Refuse a form from another site.

    No script can set these two headers. Browsers leave out the first over plain HTTP, except to loopback.
    """
    if site := request.headers.get("Sec-Fetch-Site"):
        own = site == "same-origin"
    else:
        own = request.headers.get("Origin", "").partition("://")[2] == request.host
    if not own:
        raise ApiError(
            "forbidden",
            "That form did not come from this host's own page, so nothing was done. "
            "If it did, have the proxy in front pass on the Host header.",
        )


async def fields_of(request: web.Request) -> dict[str, str]:
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return dict(parse_qsl((await request.read()).decode(errors="replace")))
    except (web.HTTPRequestEntityTooLarge, TimeoutError, ConnectionError, web.RequestPayloadError):
        raise invalid_request(f"The form is over {requests.MAX_REQUEST_BYTES} bytes, or was cut off.") from None
