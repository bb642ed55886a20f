"""What the host makes of each reply to an HttpEndpoint, and what evidence it keeps, over real connections."""

import asyncio
import gzip
import itertools
import json
import random
import tracemalloc
import zlib
from contextlib import closing

import brotli
import pytest

from pulumi_takoform.evidence.reply import KEPT_BYTES
from pulumi_takoform.form.endpoint_replies import EndpointJudge
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.client import Client, Request
from pulumi_takoform.host.firing.outbound.errors import RequestError
from scripts.sandbox import wait_for
from tests.host.firing.test_endpoints import add
from tests.support.clocks import at
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, serving

MEGABYTE = 2**20
NOT_OK = b'{"ok":false}'
LOGIN = "\ufeff<!-- app -->\n<!DOCTYPE html><html><body>Sign in</body></html>"
LOG = "".join(f"Sent mail {number}\n" for number in range(6000)) + "All done"
ROWS = [{"ok": False, "text": "x" * 100}] * (KEPT_BYTES // 100)
NOISE = random.Random(1).randbytes(600_000)
PHP_FATAL = "<br />\n<b>Fatal error</b>:  Uncaught Error: No class in /a.php:3\nStack trace:\n#0 {main}"
DATABASE_PAGE = (
    f"<!DOCTYPE html><html><head><title>Database Error</title><style>{'body { margin: 0 } ' * 4000}</style>"
    "<script>if (a < b) go()</script></head><body><h1>Error establishing a database&nbsp;connection</h1></body></html>"
)


def text(body, status=200, charset="utf-8", media_type="text/plain"):
    return Response(status, body.encode(charset), {"Content-Type": f"{media_type}; charset={charset}"})


def page(body, status=200):
    return text(body, status, media_type="text/html")


def having(name, value, body=b"{}"):
    return Response(body=body, headers={name: value})


def encoded(coding, body):
    return having("Content-Encoding", coding, body)


def saying(**members):
    return Response(body=members)


# Each has the reply, the endpoint's `expect`, the outcome, and words of the detail. The default type is JSON.
REPLIES = {
    # The status, and a reply that is cut off.
    "error": (text("No disk.\n", 500), None, "failed", 'HTTP 500. The reply was: "No disk."'),
    "error-page": (page(DATABASE_PAGE, 500), None, "failed", '"Database Error Error establishing a database conn'),
    "long-error": (text(LOG * 20, 500), None, "failed", 'Sent mail 5999 All done"'),
    "redirect": (Response(302, headers={"Location": "/login"}), None, "failed", "accept_statuses=[302]"),
    "cut-off": (having("Content-Length", "200000", b"x" * 100_000), None, "failed", "broke"),
    "cut-gzip": (encoded("gzip", gzip.compress(b'{"ok":true}')[:-4]), None, "failed", "cut off"),
    "cut-brotli": (encoded("br", brotli.compress(LOG.encode())[:-4]), "Sent", "failed", "cut off"),
    "not-gzip": (encoded("gzip", b"{}"), None, "failed", "does not decompress"),
    "zstd": (encoded("zstd", b"(\xb5/\xfd"), None, "failed", "compressed with zstd"),
    "hang-up": (None, None, "failed", "may have run"),
    # A cache.
    "age": (having("Age", "86000"), "{}", "failed", 'from a cache ("Age: 86000")'),
    "vercel": (having("X-Vercel-Cache", "HIT"), None, "failed", "cache"),
    "cloudflare": (having("CF-Cache-Status", "STALE"), None, "failed", "cache"),
    "cloudfront": (having("X-Cache", "Hit from cloudfront"), None, "failed", "cache"),
    "second-cache": (having("X-Cache", "MISS, TCP_MEM_HIT"), None, "failed", "cache"),
    "rfc-9211": (having("Cache-Status", '"Edge"; hit; ttl=3', NOT_OK), None, "failed", "cache"),
    "no-age": (having("Age", "0"), None, "accepted", ""),
    "miss": (having("X-Cache", "MISS from hit.example, HIT-FOR-PASS"), None, "accepted", ""),
    "expired": (having("CF-Cache-Status", "EXPIRED"), None, "accepted", ""),
    "forwarded": (having("Cache-Status", "hit; fwd=stale, Edge; hit=?0"), None, "accepted", ""),
    # JSON that says it failed.
    "fault": (saying(Fault="No disk."), None, "fault", "No disk."),
    "result": (saying(result="error"), None, "fault", "says that the work failed"),
    "status": (saying(ok=True, status="FAIL"), None, "fault", "FAIL"),
    "success": (saying(Success=False), "Success", "fault", ""),
    "zero": (saying(ok=0), None, "fault", ""),
    "as-a-page": (page('{"ok": false}'), None, "fault", ""),
    "large-start": (saying(ok=False, rows=ROWS), None, "fault", '"ok": false'),
    "large-end": (saying(rows=ROWS, status="error", more={"a": 1, "b": 2}), None, "fault", '"status": "error"'),
    "gzip": (encoded("gzip", gzip.compress(b'{"ok":') + gzip.compress(b"false}") + b"\n"), None, "fault", ""),
    "x-gzip": (encoded("x-gzip", gzip.compress(NOT_OK)), None, "fault", ""),
    "deflate": (encoded("deflate", zlib.compress(NOT_OK)), None, "fault", ""),
    "bare-deflate": (encoded("deflate", zlib.compress(NOT_OK, wbits=-15)), None, "fault", ""),
    "brotli": (encoded("br", brotli.compress(NOT_OK)), None, "fault", ""),
    "no-coding": (encoded("UTF-8", NOT_OK), None, "fault", ""),
    "utf-16": (text(NOT_OK.decode(), charset="utf-16"), None, "fault", ""),
    "no-mark": (having("Content-Type", "a/b; charset=UTF-16", NOT_OK.decode().encode("utf-16-le")), None, "fault", ""),
    **{
        f"charset-{name}": (having("Content-Type", f"text/plain; charset={name}", NOT_OK), None, "fault", "")
        for name in ("unknown", "zlib", "rot13", "idna", "undefined")
    },
    "large-gzip": (encoded("gzip", gzip.compress(json.dumps({"a": NOISE.hex(), "ok": 0}).encode())), None, "fault", ""),
    # The receiver's header.
    "busy": (having("Cyclic-Trigger", "skipped;reason=busy", {"errors": 1}), "Done", "skipped", "still busy"),
    # `expect`.
    "own-page": (page(LOGIN), "Sign in", "accepted", '"Sign in"'),
    "last-line": (text(LOG), "All done", "accepted", "88,898 bytes"),
    "unexpected": (text(LOG), "Finished", "failed", 'Sent mail 5999 All done"'),
    "in-spite": (saying(errors=1, state="Done"), "Done", "accepted", "errors: 1"),
    "ok-only": (saying(ok=True), "Done", "failed", 'does not contain "Done"'),
    "latin-1": (text("Tâche terminée", charset="latin-1"), "terminée", "accepted", "Tâche terminée"),
    "escaped": (saying(state='"terminée" 😀'), '"terminée" 😀', "accepted", ""),
    "other-escapes": (Response(body=r'["a\/b \u0026 \u00C9é"]'.encode()), "a/b & Éé", "accepted", ""),
    # JSON that says it succeeded, or counts failures.
    "some-errors": (saying(success=True, processed=4999, errors=1), None, "accepted", "processed: 4999, errors: 1"),
    "false-fault": (saying(ok=True, fault=False), None, "accepted", ""),
    "python-nan": (saying(ok=True, mean=float("nan")), None, "accepted", "ok: true"),
    "half-an-emoji": (Response(body=rb'{"ok":true,"title":"\ud83d"}'), None, "accepted", "ok: true"),
    "nested-count": (saying(ok=True, errors={"count": 0}), None, "accepted", ""),
    "counted": (saying(sent=0, failed=40), None, "fault", '"failed": 40'),
    "listed": (saying(Failures=["db down"]), None, "fault", "db down"),
    "none-counted": (saying(error="", errors=[], failed=0, failures=None, fault={}), None, "accepted", ""),
    "large-ok": (saying(errors=[], rows=ROWS, sent=7), None, "accepted", "sent: 7"),
    "list": (Response(body=[{"error": "an old one"}]), None, "accepted", "25 bytes"),
    # What is not the reply of a job that worked.
    "notice": (Response(body=b'<b>Notice</b>: x in a.php {"status":"error"}'), None, "failed", "does not parse"),
    "text-after": (Response(body=NOT_OK + b" and more"), None, "failed", "does not parse"),
    "cut-short": (Response(body=NOT_OK[:-3]), None, "failed", "does not parse"),
    "large-cut-short": (Response(body=json.dumps({"rows": ROWS}).encode()[:-9]), None, "failed", "does not parse"),
    "php": (page(PHP_FATAL), None, "failed", 'PHP in it. The reply was: "Fatal error: Uncaught Error: No class'),
    "php-log": (text("PHP Fatal error:  Out of memory in /a.php on line 7"), None, "failed", "PHP"),
    "python": (text(f"{LOG * 20}Traceback (most recent call last):{LOG}"), None, "failed", "Python traceback"),
    "login": (page(LOGIN), None, "failed", "login or catch-all page"),
    # Anything else.
    "mention": (text("Fatal error: none"), None, "accepted", ""),
    "quoted-crash": (saying(last_week=PHP_FATAL), None, "accepted", ""),
    "words": (page("Error during context user init!"), None, "accepted", '"Error during context user init!"'),
    "fragment": (page("<p>Done</p>"), None, "accepted", 'The reply was: "Done"'),
    "queued": (Response(202, {"id": 7, "to": "ann", "ann@shop.example": 1}), None, "accepted", "The reply had id: 7."),
    "strings": (saying(to="ann"), None, "accepted", "The reply had 13 bytes."),
    "empty": (Response(204, b"", {"Content-Encoding": "gzip"}), None, "accepted", "0 bytes"),
    "binary": (having("Content-Type", "image/gif", b"GIF89a\0\0"), None, "accepted", "8 bytes"),
    "empty-brotli": (encoded("br", b""), None, "accepted", "0 bytes"),
    "large-brotli": (encoded("br", brotli.compress(NOISE + b"Done", quality=0)), "Done", "accepted", "bytes"),
    "bad-escape": (having("Content-Type", "a/b; charset=iso-2022-jp", b"\x1b" + b"(" * 12), "Done", "failed", "Done"),
    "many-headers": (Response(headers={f"X-{number}": "1" for number in range(150)}), None, "accepted", ""),
    "odd-header": (having("Not a header", "1"), None, "accepted", ""),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The run that each of REPLIES leads to."""
    database_url = f"sqlite:///{tmp_path_factory.mktemp('replies')}/host.db"
    with host_in_thread(database_url) as host, serving(lambda request: REPLIES[request.path[1:]][0]) as service:
        for name, (_, expect, _, _) in REPLIES.items():
            add(host, name, f"{service.url}/{name}", {"method": "GET", "expect": expect})
        host.clock.set(at("2027-01-05 03:00"))
        finished = wait_for(lambda: host.finished_runs(len(REPLIES)))
    assert len(service.requests) == len(REPLIES), "a request was sent twice"
    return {run["trigger"]: run for run in finished}


@pytest.mark.slow
@pytest.mark.parametrize("name", REPLIES)
def test_outcomes(runs, name):
    _, _, outcome, words = REPLIES[name]
    assert runs[name]["outcome"] == outcome, runs[name]["detail"]
    assert words in runs[name]["detail"]


def test_a_text_is_found_wherever_the_pieces_of_a_reply_end():
    for expect, body, outcome in [
        ("é😀/", rb"... \u00e9\ud83d\ude00\/ ...", "accepted"),
        ("é😀/", "... é😀/ ...".encode(), "accepted"),
        (None, PHP_FATAL.encode(), "failed"),
    ]:
        judge = EndpointJudge(expect, (), str)
        judge.reply.status = 200
        judge.reply.add(b"." * (KEPT_BYTES - 8))
        for byte in body:
            judge.reply.add(bytes([byte]))
        assert judge.verdict().outcome == outcome


def large_reply(coding, megabytes):
    """A reply of that size once it is decompressed, whose last word is "Done"."""
    block = b"x" * MEGABYTE
    if coding == "br":
        stream = brotli.Compressor(quality=2)
        body = b"".join([*(stream.process(block) for _ in range(megabytes)), stream.process(b"Done"), stream.finish()])
    elif coding == "gzip":
        body = gzip.compress(block * 8) * (megabytes // 8) + gzip.compress(b"Done")
    else:
        body = itertools.chain(itertools.repeat(block, megabytes), [b"Done"])
    return Response(body=body, headers={"Content-Type": "text/plain", "Content-Encoding": coding})


@pytest.mark.slow
@pytest.mark.anyio
@pytest.mark.parametrize("megabytes", [64, pytest.param(1024, marks=pytest.mark.extended)])
@pytest.mark.parametrize("coding", ["identity", "gzip", "br"])
async def test_a_large_reply_is_searched_in_bounded_memory_and_in_short_turns(service, coding, megabytes):
    reply = large_reply(coding, megabytes)
    service.respond = lambda request: reply
    judge, most_in_a_turn = EndpointJudge("Done", (), str), 0
    tracemalloc.start()
    try:
        with closing(Client(AllowList(), Limits(1))) as client:
            sending = asyncio.create_task(client.send(Request("GET", service.url, {}, None, 120), judge.reply))
            while not sending.done():
                before = judge.reply.size
                await asyncio.sleep(0)
                most_in_a_turn = max(most_in_a_turn, judge.reply.size - before)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    await sending
    assert judge.verdict()[:2] == ("accepted", f"The reply had {megabytes * MEGABYTE + 4:,} bytes.")
    assert most_in_a_turn <= MEGABYTE / 2
    assert peak < 24 * MEGABYTE


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("coding", "piece"),
    [("identity", b"x" * MEGABYTE), ("gzip", gzip.compress(b"x" * MEGABYTE) * 99), ("gzip", gzip.compress(b"") * 999)],
    ids=["plain", "gzip", "gzip-of-nothing"],
)
async def test_an_endless_reply_ends_at_the_time_out(service, coding, piece):
    service.respond = lambda request: encoded(coding, itertools.repeat(piece))
    with closing(Client(AllowList(), Limits(1))) as client, pytest.raises(RequestError) as raised:
        await client.send(Request("GET", service.url, {}, None, 0.3), EndpointJudge("x", (), str).reply)
    assert raised.value.verdict.detail.startswith("Timed out")
