"""A policy pack and a uv workspace, each in a Python environment of its own."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts import sandbox, tools
from tests.support.outside import any_host
from tests.support.stacks import Stack

pytestmark = pytest.mark.extended
WORKER = 'api = HttpWorker("api", url="{}://api.example", handlers=["scheduled"])\n'
TRIGGER = 'WorkerCronTrigger("t", worker={}, cron="0 3 * * *")'


def test_the_policy_pack(stack, tmp_path):
    pack = shutil.copytree(
        sandbox.ROOT / "examples" / "policy-pack", tmp_path / "pack", ignore=shutil.ignore_patterns("venv")
    )
    (pack / "venv").symlink_to(tools.TOOLS / "policy-venv")
    stack.write(WORKER.format("https") + TRIGGER.format("api"))
    assert "cron-rules" in stack.run("preview", "--policy-pack", pack)
    stack.write(WORKER.format("http") + TRIGGER.format("api"))
    assert "version 1 must start with https://" in stack.refused("preview", "--policy-pack", pack)
    with any_host("v1beta1") as outside:
        stack.write(TRIGGER.format('"good"'))
        assert "Pass deployment=" in stack.refused("preview", "--policy-pack", pack, **outside.environment)


def test_the_recipe_for_a_uv_workspace(tmp_path, host, monkeypatch):
    """The project is a member, so its environment is one folder up, and not on PATH."""
    monkeypatch.delenv("PYTHONPATH")
    stack = Stack(tmp_path, host.environment, python_bin=Path(sys.base_prefix, "bin"))
    (tmp_path / "pyproject.toml").write_text('[tool.uv.workspace]\nmembers = ["project"]\n')
    (stack.folder / "pyproject.toml").write_text(
        '[project]\nname = "infra"\nversion = "0"\nrequires-python = ">=3.11"\n'
        f'dependencies = ["pip", "pulumi-takoform @ {sandbox.ROOT.as_uri()}"]\n'
    )
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "sync", "--quiet", "--native-tls", "--python", sys.executable], cwd=stack.folder, check=True)
    (stack.folder / "Pulumi.yaml").write_text(
        "name: shop\nruntime:\n  name: python\n  options:\n    virtualenv: ../.venv\n"
    )
    stack.up(WORKER.format("https") + TRIGGER.format("api"))
    stack.run("destroy", "-yf")
    assert host.resources() == []
