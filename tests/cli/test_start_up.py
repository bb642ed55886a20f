"""A monitor runs `status` all day, and most of its time goes to imports. `make bench` times it."""

import subprocess
import sys

import pytest

from scripts import sandbox

UNUSED = {"aiohttp", "pulumi", "pulumi_takoform.client.discovery", "pulumi_takoform.host", "rich", "sqlalchemy"}


@pytest.mark.slow
def test_status_loads_no_library_that_it_does_not_use(host):
    host.add_trigger("t", host.add_worker("api"))
    command = [sys.executable, "-X", "importtime", "-m", "pulumi_takoform.cli", "status"]
    done = subprocess.run(command, env=sandbox.clean_environment() | host.environment, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("OK")
    assert "httpx" in loaded
    assert not loaded & UNUSED
