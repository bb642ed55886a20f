"""What a host can be put under: few files, names that hang, and ports that never answer."""

import socket
from contextlib import ExitStack, contextmanager

from scripts.sandbox import free_port

FEW_FILES = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))"
HANGING_NAMES = """
import socket, time

def look_up(host, *arguments, real=socket.getaddrinfo, **options):
    if str(host).endswith(".invalid"):
        time.sleep(600)
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
    return real(host, *arguments, **options)

socket.getaddrinfo = look_up
"""
"""For `Fleet.replica`. A look-up of such a name never leaves the process."""


@contextmanager
def silent_port():
    """Yields a URL at which the system takes connections, and nothing reads them."""
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def full_port():
    """Yields a port whose queue is full, so that a connection is neither made nor refused."""
    with ExitStack() as stack:
        address = stack.enter_context(socket.create_server(("127.0.0.1", free_port()), backlog=0)).getsockname()
        for _ in range(3):
            filler = stack.enter_context(socket.socket())
            filler.setblocking(False)
            filler.connect_ex(address)
        yield address[1]
