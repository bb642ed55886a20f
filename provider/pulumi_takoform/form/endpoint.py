"""The rules for an HttpEndpoint's request."""

import hashlib
import uuid
from functools import lru_cache
from typing import Literal, NamedTuple

from pulumi_takoform.form.addresses import check_endpoint_url
from pulumi_takoform.text import timestamp

Method = Literal["POST", "GET", "PUT", "PATCH", "DELETE"]
MAX_BODY_BYTES = 32 * 1024
MAX_EXPECT_LENGTH = 1000
RUN_HEADERS = ("Idempotency-Key", "Takoform-Cron-Trigger", "Takoform-Cron-Scheduled-For")

_NAMESPACE = uuid.NAMESPACE_URL.bytes
_cached_timestamp = lru_cache(maxsize=64)(timestamp)


class RunIdentity(NamedTuple):
    """What a call tells an endpoint about its run."""

    run_id: int | None
    """Tells apart two manual runs of one second. None for a match, whose run gets another id after a restore."""
    trigger_uid: str
    trigger: str
    """SPACE/NAME."""
    scheduled_for: int

    @property
    def key(self) -> str:
        match = f"{self.trigger_uid}/{self.scheduled_for}"
        return _uuid5(match if self.run_id is None else f"{match}/{self.run_id}")

    @property
    def headers(self) -> dict[str, str]:
        key, trigger, scheduled_for = RUN_HEADERS
        return {key: self.key, trigger: self.trigger, scheduled_for: _cached_timestamp(self.scheduled_for)}


def _uuid5(name: str) -> str:
    """Return `str(uuid.uuid5(uuid.NAMESPACE_URL, name))`, in a quarter of its time."""
    digits = hashlib.sha1(_NAMESPACE + name.encode(), usedforsecurity=False).hexdigest()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-5{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:32]}"


def check_route(url: str) -> str:
    """Return `url` if it may stand in an endpoint's spec, which every reader of the host can see."""
    if "?" in check_endpoint_url(url):
        raise ValueError("url: a query may hold a key, so it goes in the worker's settings and not in its spec.")
    return url


def check_body(body: object) -> str:
    """Return `body` if an endpoint may send it. The error never quotes it."""
    if not isinstance(body, str):
        raise ValueError("body: it must be text, or a dict or a list that is sent as JSON.")
    try:
        size = len(body.encode())
    except UnicodeError:
        raise ValueError("body: it has half a surrogate pair, which UTF-8 cannot carry.") from None
    if size > MAX_BODY_BYTES:
        raise ValueError(f"body: it is {size:,} bytes, and a call takes at most {MAX_BODY_BYTES:,}.")
    return body
