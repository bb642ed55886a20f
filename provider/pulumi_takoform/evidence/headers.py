"""What a reply's headers show: its id, whether a cache served it, and where it redirects to."""

import re

from pulumi_takoform.evidence.excerpts import start_of
from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.text import printable, quote

_REQUEST_IDS = (
    # The application's own, which its log is the most likely to have.
    *("x-request-id", "request-id", "x-correlation-id"),
    # A platform's.
    *("x-amzn-requestid", "apigw-requestid", "function-execution-id", "x-cloud-trace-context", "x-ms-request-id"),
    *("x-vercel-id", "x-nf-request-id", "fly-request-id", "rndr-id", "x-amz-request-id", "x-amzn-trace-id"),
    # That of a network in front.
    *("cf-ray", "x-amz-cf-id", "x-azure-ref"),
)
_ANY_REQUEST_ID = frozenset(_REQUEST_IDS)
_LONGEST_VALUE = 150

# Each cache on the way adds a word of its own, such as "MISS, HIT", "TCP_MEM_HIT" or "RefreshHit from cloudfront".
_SERVED = r"(?:^|,) *(?:\w*hit|stale|updating{})(?![\w.-])"
_SIGNS_OF_A_CACHE = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "age": r"(?:^|,) *0*[1-9]",
        "cache-status": r"; *hit(?:=\?1)? *(?:[;,]|$)|^hit$",  # RFC 9211
        "x-cache": _SERVED.format("|revalidated"),
        "cf-cache-status": _SERVED.format("|revalidated"),
        "x-vercel-cache": _SERVED.format("|prerender"),  # Its REVALIDATED is a new reply from the service.
    }.items()
}


def request_id(reply: Reply) -> str | None:
    if _ANY_REQUEST_ID.isdisjoint(reply.headers):
        return None
    value = next(filter(None, map(reply.headers.get, _REQUEST_IDS)), "")
    return printable(start_of(value, _LONGEST_VALUE, reply.hide)) or None


def sign_of_a_cache(reply: Reply) -> str | None:
    """Quote the header which says that a stored copy was served, if one does."""
    for name, pattern in _SIGNS_OF_A_CACHE.items():
        if name in reply.headers and pattern.search(value := reply.headers[name]):
            return quote(f"{name.title()}: {start_of(value, _LONGEST_VALUE, reply.hide)}")
    return None


def location(reply: Reply) -> str:
    """Quote where a redirect leads, without its credentials, parameters, query or fragment.

    A login's redirect carries the URL that was called in those, in any encoding, and often a session's id.
    """
    address = re.split("[;?#]", reply.hide(reply.headers.get("location", "")), maxsplit=1)[0]
    return quote(re.sub("//[^/]*@", "//", address, count=1), 500)
