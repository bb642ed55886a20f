"""What the tests' servers and subprocesses rely on."""

import socket
import subprocess
import sys
from pathlib import Path

from scripts import sandbox


def test_the_system_gives_no_other_server_a_port_that_is_set_aside():
    ours = {sandbox.free_port() for _ in range(150)}
    assert len(ours) == 150
    for _ in range(2000):
        with socket.create_server(("127.0.0.1", 0)) as other:
            assert other.getsockname()[1] not in ours


def test_two_processes_never_set_aside_the_same_port():
    ours = {sandbox.free_port() for _ in range(150)}
    program = "from scripts.sandbox import free_port; print(*(free_port() for _ in range(300)))"
    theirs = subprocess.check_output([sys.executable, "-c", program], cwd=sandbox.ROOT).split()
    assert len(ours | set(map(int, theirs))) == 450


def test_a_subprocess_imports_this_checkout_whatever_is_installed(tmp_path):
    program = (
        "import cyclic_trigger, pulumi_takoform; print(cyclic_trigger.__file__, pulumi_takoform.__file__, sep='|')"
    )
    files = subprocess.check_output([sys.executable, "-S", "-c", program], cwd=tmp_path, text=True).strip().split("|")
    assert [Path(file).parents[2] for file in files] == [sandbox.ROOT] * 2
