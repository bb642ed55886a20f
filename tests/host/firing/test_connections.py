"""When a connection is used again, that no request is sent twice, and how far a call that fails says it got."""

import asyncio
import re
import socket
import struct
import subprocess
import threading
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from types import SimpleNamespace
from typing import get_args

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.form.endpoint import Method
from pulumi_takoform.host.firing.attempts import Reach
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound import watchers
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.client import Client, Request
from pulumi_takoform.host.firing.outbound.errors import RequestError
from pulumi_takoform.host.store.workers.versions import CallTarget
from scripts.sandbox import free_port, wait_for
from tests.support.api import ENDPOINT
from tests.support.clocks import at
from tests.support.hardships import full_port
from tests.support.hosts import host_in_thread
from tests.support.names import caller_resolving_to
from tests.support.servers import Response, serving
from tests.support.tls import self_signed

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"
CLOSE, RESET, HANG = "close", "reset", "hang"


@asynccontextmanager
async def scripted(*script, address="127.0.0.1"):
    """Yields a server that keeps its connections. Each request takes the next list of bytes and actions, or OK.

    Its `requests` has the number of the connection on which each came, and `open` those that the client still has.
    """
    seen, steps = SimpleNamespace(requests=[], connections=[], open=set()), iter(script)

    async def answer(reader, writer):
        number = len(seen.connections)
        seen.connections.append(writer)
        seen.open.add(number)
        with suppress(asyncio.IncompleteReadError, ConnectionError), closing(writer):
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int((re.findall(rb"Content-Length: (\d+)", head) or [0])[0]))
                seen.requests.append(number)
                for step in next(steps, [OK]):
                    if step == RESET:
                        await asyncio.sleep(0.02)
                        linger = struct.pack("ii", 1, 0)
                        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                    if step in (CLOSE, RESET):
                        writer.close()
                    elif step != HANG:
                        writer.write(step)
        seen.open.remove(number)

    async with await asyncio.start_server(answer, address) as seen.listener:
        seen.port = seen.listener.sockets[0].getsockname()[1]
        seen.url = f"http://{address}:{seen.port}"
        yield seen
        for writer in seen.connections:
            writer.close()


@pytest.fixture(params=[watchers.Watcher, watchers.LoopWatcher], ids=["this-system", "any-system"])
async def caller(request, monkeypatch):
    monkeypatch.setattr(watchers, "Watcher", request.param)
    with caller_resolving_to("127.0.0.1") as made:
        yield made


async def eventually(condition):
    await asyncio.to_thread(wait_for, condition)


@pytest.mark.anyio
@pytest.mark.parametrize("method", [*get_args(Method), "OPTIONS"])
@pytest.mark.parametrize("death", [CLOSE, RESET])
@pytest.mark.parametrize("connections", [1, 2])
async def test_no_request_is_sent_again_when_a_reused_connection_dies(method, death, connections):
    async with scripted(*[[OK]] * connections, [death]) as server:
        with closing(Client(AllowList(), Limits(1))) as client:
            request = Request(method, server.url, {}, None, 30)
            await asyncio.gather(*(client.send(request, Reply()) for _ in range(connections)))
            with pytest.raises(RequestError) as raised:
                await client.send(request, Reply())
    assert (len(server.requests), len(server.connections)) == (connections + 1, connections)
    assert raised.value.reach is Reach.NO_REPLY
    assert "The work may have run" in raised.value.verdict.detail


@pytest.mark.anyio
@pytest.mark.parametrize(
    "reply",
    [
        b"500 Oops\r\nContent-Length: 4\r\n\r\nOops",
        b"500 Oops\r\nContent-Length: 0\r\n\r\n",
        b"503 Later\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nOops\r\n0\r\n\r\n",
        b"100 Continue\r\n\r\nHTTP/1.1 404\r\nContent-Length: 0\r\n\r\n",
        b"304 Not Modified\r\n\r\n",
    ],
)
async def test_a_connection_is_used_again_only_after_a_2xx(caller, reply):
    async with scripted([OK], [b"HTTP/1.1 " + reply]) as server:
        attempts = [await caller.call(CallTarget(server.url), 30) for _ in range(4)]
        assert [attempt.verdict.outcome for attempt in attempts] == ["accepted", "failed", "accepted", "accepted"]
        assert server.requests == [0, 0, 1, 1]
        await eventually(lambda: server.open == {1})


@pytest.mark.slow
@pytest.mark.anyio
async def test_a_connection_that_has_been_idle_for_a_second_is_not_used_again(caller):
    async with scripted() as server:
        await caller.call(CallTarget(server.url), 30)
        await asyncio.sleep(1.1)
        await caller.call(CallTarget(server.url), 30)
    assert server.requests == [0, 1]


@pytest.mark.slow
def test_a_job_that_raises_under_uvicorn_loses_no_other_job_its_run(sqlite_url):
    ran = []

    async def job(request):
        ran.append(number := request.path_params["number"])
        return JSONResponse({"share": 1 / (number % 2)})

    app = Starlette(routes=[Route("/{number:int}", job, methods=["POST"])])
    server = uvicorn.Server(uvicorn.Config(app, port=(port := free_port()), log_config=None, log_level="critical"))
    threading.Thread(target=server.run, daemon=True).start()
    try:
        wait_for(lambda: server.started)
        with host_in_thread(sqlite_url) as host:
            for number in range(30):
                endpoint = host.post(ENDPOINT, f"w{number}", {"url": f"http://127.0.0.1:{port}/{number}"})
                for trigger in "ab":
                    host.add_trigger(f"{trigger}{number}", endpoint.json()["resourceUid"])
            host.clock.set(at("2027-01-05 03:00"))
            runs = wait_for(lambda: host.finished_runs(60))
    finally:
        server.should_exit = True
    assert sorted(ran) == sorted([*range(30)] * 2)
    assert sorted(run["detail"][:9] for run in runs) == ["HTTP 500."] * 30 + ["The reply"] * 30


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("steps", "reach", "status", "words"),
    [
        ([CLOSE], Reach.NO_REPLY, None, "may have run"),
        ([HANG], Reach.NO_REPLY, None, "Timed out"),
        ([b"SSH-2.0-OpenSSH\r\n", CLOSE], Reach.NO_REPLY, None, "not HTTP"),
        ([b"HTTP/1.1 200 OK\r\nContent-", CLOSE], Reach.NO_REPLY, None, "may have run"),
        ([b"HTTP/1.1 103 Early Hints\r\n\r\n", CLOSE], Reach.NO_REPLY, None, "may have run"),
        ([b"HTTP/1.1 200 OK\r\n\r\n{}", RESET], Reach.NO_REPLY, 200, "reset"),
        ([b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n", CLOSE], Reach.NO_REPLY, 200, "broke"),
        ([b"HTTP/1.1 503 Later\r\nContent-Length: 99\r\n\r\nDown", CLOSE], Reach.REPLIED, 503, '"Down"'),
        ([b"HTTP/1.1 103 Early Hints\r\nCyclic-Trigger: skipped\r\n\r\n", OK], Reach.REPLIED, 200, "accepted"),
        ([b"HTTP/1.1 200 OK\r\n" + b"Cyclic-Trigger: skipped\r\n" * 2 + OK[17:]], Reach.REPLIED, 200, "malformed"),
        ([b"HTTP/1.0 200 OK\nX: \xff\n  folded\n\n{}", CLOSE], Reach.REPLIED, 200, "accepted"),
    ],
)
async def test_a_call_that_has_left_is_never_said_to_have_made_no_connection(caller, steps, reach, status, words):
    async with scripted(steps) as server:
        attempt = await caller.call(CallTarget(server.url, 0.3 if steps == [HANG] else 30), 30)
    assert (attempt.reach, attempt.status, server.requests) == (reach, status, [0])
    assert words in f"{attempt.verdict.outcome} {attempt.verdict.detail}"


@pytest.mark.anyio
async def test_a_call_that_never_left_says_so(caller):
    def no_such_name(name):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    with closing(Client(AllowList(), Limits(1), no_such_name)) as client, pytest.raises(RequestError) as unknown:
        await client.send(Request("POST", "http://localhost:1", {}, None, 30), Reply())
    with full_port() as port:
        slow = await caller.call(CallTarget(f"http://127.0.0.1:{port}", 0.2), 30)
    refused = await caller.call(CallTarget(f"http://127.0.0.1:{port}"), 30)
    async with await asyncio.start_server(lambda reader, writer: writer.close(), "127.0.0.1", port):
        dropped = await caller.call(CallTarget(f"https://127.0.0.1:{port}"), 30)
    for attempt, words in [(unknown.value, "not known"), (slow, "timed out"), (refused, "refused"), (dropped, "")]:
        assert attempt.reach is Reach.NO_CONNECTION
        assert words in attempt.verdict.detail


@pytest.mark.anyio
async def test_the_next_address_is_tried_beside_one_that_does_not_answer():
    with full_port() as port, caller_resolving_to("127.0.0.1", "127.0.0.2") as caller:
        async with await asyncio.start_server(lambda reader, writer: writer.write(OK), "127.0.0.2", port):
            assert (await caller.call(CallTarget(f"http://localhost:{port}"), 30)).verdict.outcome == "accepted"


@pytest.mark.anyio
async def test_with_no_files_to_spare_the_addresses_are_tried_in_turn():
    addresses = [f"127.0.0.{number}" for number in range(9, 0, -1)]
    with caller_resolving_to(*addresses, limits=Limits(1, open_files=80)) as caller:
        async with scripted([CLOSE], address="127.0.0.7") as server:
            attempt = await caller.call(CallTarget(f"http://localhost:{server.port}"), 30)
    assert (attempt.reach, server.requests) == (Reach.NO_REPLY, [0])


@pytest.fixture
def sockets(monkeypatch):
    """Copies of the sockets that the client opens."""
    copies = []

    def recorded(*arguments):
        made = socket.socket(*arguments)
        copies.append(made.dup())
        return made

    monkeypatch.setattr("pulumi_takoform.host.firing.outbound.transfer.socket", SimpleNamespace(socket=recorded))
    yield copies
    for copy in copies:
        copy.close()


@pytest.mark.anyio
async def test_addresses_that_do_not_answer_take_only_their_share_of_the_files(sockets):
    limits = Limits(1, open_files=80)
    with full_port() as port, caller_resolving_to("127.0.0.1", "::ffff:127.0.0.1", limits=limits) as caller:
        await asyncio.gather(*(caller.call(CallTarget(f"http://localhost:{port}", 0.9), 30) for _ in range(10)))
    assert 10 <= len(sockets) <= 10 + limits.spare_sockets


@pytest.mark.anyio
async def test_a_connection_has_tcp_keepalive(caller, sockets):
    async with scripted() as server:
        await caller.call(CallTarget(server.url), 30)
    assert sockets[0].getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert sockets[0].getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == 60


@pytest.mark.anyio
async def test_idle_connections_take_only_their_share_of_the_files():
    limits = Limits(1, open_files=80)
    async with AsyncExitStack() as stack:
        servers = [await stack.enter_async_context(scripted()) for _ in range(40)]
        caller = stack.enter_context(caller_resolving_to(limits=limits))
        for server in servers:
            assert (await caller.call(CallTarget(server.url), 30)).verdict.outcome == "accepted"
        await asyncio.sleep(0.05)
        assert sum(len(server.open) for server in servers) <= limits.connections


@pytest.mark.slow
@pytest.mark.anyio
async def test_an_idle_connection_is_closed_while_another_call_goes_on(caller):
    async with scripted([HANG]) as stuck, scripted() as server:
        long_call = asyncio.create_task(caller.call(CallTarget(stuck.url), 30))
        await caller.call(CallTarget(server.url), 30)
        assert server.open == {0}
        await eventually(lambda: not server.open)
        assert not long_call.done()
        long_call.cancel()
        await eventually(lambda: not stuck.open)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("trusted_in", "alternative_names", "words"),
    [
        ("SSL_CERT_FILE", "DNS:localhost", ""),
        ("SSL_CERT_DIR", "DNS:localhost", ""),
        ("NEITHER", "DNS:localhost", "self-signed"),
        ("SSL_CERT_FILE", "DNS:other.example", "matches"),
        ("SSL_CERT_FILE", None, "alternative name"),
    ],
)
async def test_a_certificate_needs_an_authority_from_the_file_or_the_folder(
    tmp_path, monkeypatch, trusted_in, alternative_names, words
):
    for folder in (ours := tmp_path / "ours", others := tmp_path / "others"):
        folder.mkdir()
    self_signed(others)
    tls = self_signed(ours, alternative_names)
    name = subprocess.check_output(["openssl", "x509", "-noout", "-hash", "-in", ours / "certificate.pem"], text=True)
    (ours / f"{name.strip()}.0").symlink_to("certificate.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str((ours if trusted_in == "SSL_CERT_FILE" else others) / "certificate.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(ours if trusted_in == "SSL_CERT_DIR" else others))
    reply = Response(headers={"Content-Length": "2"})
    with serving(lambda request: reply, tls=tls) as service, caller_resolving_to("127.0.0.1") as caller:
        target = CallTarget(service.url.replace("127.0.0.1", "localhost"))
        attempts = [await caller.call(target, 30) for _ in range(2)]
    for attempt in attempts:
        assert attempt.reach is (Reach.NOT_CALLED if words else Reach.REPLIED), attempt
        assert words in attempt.verdict.detail
    assert len(service.requests) == (0 if words else 2)


@pytest.mark.anyio
async def test_a_reply_with_no_length_is_cut_off_if_tls_is_not_closed_properly(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    with serving(tls=self_signed(tmp_path)) as service, caller_resolving_to() as caller:
        attempt = await caller.call(CallTarget(service.url), 30)
    assert (attempt.verdict.outcome, attempt.reach, attempt.status) == ("failed", Reach.NO_REPLY, 200)
