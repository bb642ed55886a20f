"""Workers that answer after a delay, one on each port. nginx cannot wait. The log is like that of benchmarks.worker.

Usage: python -m benchmarks.origins LOG SECONDS CERTIFICATE|- PORT...
"""

import asyncio
import ssl
import sys
import time
from pathlib import Path

import uvloop

from pulumi_takoform.host.firing.limits import raise_open_files

_REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"


class Origin(asyncio.Protocol):
    def __init__(self, seconds: float, arrivals: list[float]) -> None:
        self._seconds, self._arrivals, self._received = seconds, arrivals, b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        if self._received.endswith(b"\r\n\r\n{}"):
            self._received = b""
            self._arrivals.append(time.time())
            asyncio.get_running_loop().call_later(self._seconds, self._answer)

    def _answer(self) -> None:
        if not self._transport.is_closing():
            self._transport.write(_REPLY)


async def main(log: str, seconds: str, certificate: str, *ports: str) -> None:
    tls, arrivals = None, []
    if certificate != "-":
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
    loop = asyncio.get_running_loop()
    for port in ports:
        await loop.create_server(lambda: Origin(float(seconds), arrivals), "127.0.0.1", int(port), ssl=tls)
    with Path(log).open("ab", buffering=0) as file:
        while True:
            await asyncio.sleep(0.1)
            file.write("".join(f"{arrival:.3f}\n" for arrival in arrivals).encode())
            arrivals.clear()


if __name__ == "__main__":
    raise_open_files()
    uvloop.run(main(*sys.argv[1:]))
