"""What came of one try at a call. `outbound` makes the try, and `delivery` decides from this whether to repeat it."""

from enum import Enum, auto
from typing import NamedTuple

from pulumi_takoform.host.store.db.keys import Sealed
from pulumi_takoform.protocol import Verdict


class Reach(Enum):
    """How far a try got."""

    NOT_CALLED = auto()
    """The request did not leave, for a reason that another try would meet again, such as a forbidden address."""
    NO_CONNECTION = auto()
    """The request did not leave, for a reason that can pass. So no work has started."""
    NO_REPLY = auto()
    """The request may have left, and then its time ran out or its connection broke."""
    REPLIED = auto()


class Attempt(NamedTuple):
    verdict: Verdict
    reach: Reach = Reach.REPLIED
    status: int | None = None
    """The reply's HTTP status."""
    retry_after: float = 0
    """The least wait before another try, in seconds, as the reply asks."""
    request_id: str | None = None
    """By this the service's log knows the call."""
    sealed_token: Sealed | None = None
    """The token that was fetched for the call, if its work will report. The report may quote it."""
