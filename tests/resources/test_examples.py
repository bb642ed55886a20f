import shutil
import subprocess
import sys

from scripts import sandbox, tools
from tests.support.command import takoform_cron
from tests.support.stacks import Stack

EXAMPLES = sandbox.ROOT / "examples"


def test_the_quickstart_runs_as_it_stands(tmp_path, host):
    folder, port = shutil.copytree(EXAMPLES / "quickstart", tmp_path / "project"), sandbox.free_port()
    with sandbox.server([sys.executable, folder / "service.py", port], port, tmp_path / "service.log"):
        stack = Stack(tmp_path, host.environment)
        stack.up(None, "--config", f"url=http://127.0.0.1:{port}")
        assert len(host.resources()) == 3
        assert takoform_cron("fire", "cleanup", **host.environment).code == 0
    assert "cleaning up" in (tmp_path / "service.log").read_text()


def test_the_workflow_passes_actionlint():
    linted = subprocess.run(
        [tools.require("actionlint"), EXAMPLES / "github-actions" / "cron-check.yml"], capture_output=True
    )
    assert (linted.returncode, linted.stdout) == (0, b"")
