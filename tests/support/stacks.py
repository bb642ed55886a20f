"""A stack under the real Pulumi CLI."""

import copy
import functools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path

from scripts import sandbox
from tests.support.command import takoform_cron

PRELUDE = "import pulumi\nfrom pulumi_takoform import *\n"
# A traceback of the program or the provider. After an error, Pulumi now and then interrupts its own launcher into one.
TRACEBACK = re.compile(r'unhandled exception|File "[^"]*(pulumi_takoform|__main__\.py)')


class Stack:
    def __init__(self, folder, environment, name="dev", **sandbox_options):
        self.folder = folder / "project"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = sandbox.pulumi_environment(folder, **sandbox_options) | environment
        self.name = name
        if (self.folder / "Pulumi.yaml").exists():
            self.run("stack", "init")
        else:
            for path, content in _files_of_a_new_stack(name).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)

    def copy_to(self, folder):
        """The same stack as another CI job would find it: its program and its state, and a new PULUMI_HOME."""
        for part in ("project", "state"):
            shutil.copytree(self.folder.parent / part, folder / part)
        other, places = copy.copy(self), sandbox.pulumi_environment(folder)
        other.folder = folder / "project"
        other.env = self.env | {name: places[name] for name in ("PULUMI_HOME", "PULUMI_BACKEND_URL")}
        return other

    def write(self, program):
        (self.folder / "__main__.py").write_text(PRELUDE + textwrap.dedent(program))

    def command(self, *arguments):
        return ["pulumi", "--non-interactive", "--color=never", *arguments, "--stack", self.name]

    def attempt(self, *arguments, **environment):
        env = {name: value for name, value in (self.env | environment).items() if value is not None}
        return subprocess.run(
            self.command(*arguments), cwd=self.folder, env=env, capture_output=True, text=True, timeout=180
        )

    def start(self, *arguments, **environment):
        """Start a command that the test will interrupt."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(self.command(*arguments), cwd=self.folder, env=self.env | environment, **quiet)

    def run(self, *arguments, **environment):
        done = self.attempt(*arguments, **environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refused(self, *arguments, **environment):
        """The output of a command that must fail, and fail without a traceback."""
        done = self.attempt(*arguments, **environment)
        output = done.stdout + done.stderr
        assert done.returncode != 0, output
        assert not TRACEBACK.search(output), output
        return output

    def apply(self, program=None, *arguments, **environment):
        if program is not None:
            self.write(program)
        return self.run("up", "--yes", "--skip-preview", *arguments, **environment)

    def up(self, program=None, *arguments, **environment):
        """Apply, and require that the next plan is empty."""
        output = self.apply(program, *arguments, **environment)
        self.run("preview", "--expect-no-changes", **environment)
        return output

    def plan(self, program=None, *arguments):
        """The text of `pulumi preview --json`, whether or not the preview succeeds."""
        if program is not None:
            self.write(program)
        return self.attempt("preview", "--json", *arguments).stdout

    def ops(self, program=None, *arguments):
        """{logical name: its step} in a preview that must succeed."""
        if program is not None:
            self.write(program)
        steps = json.loads(self.run("preview", "--json", *arguments))["steps"]
        ours = (step for step in steps if "takoform:" in step["urn"])
        return {
            s["urn"].split("::")[-1]: s["op"] for s in ours if s["op"] not in ("delete-replaced", "create-replacement")
        }

    def state(self):
        """{logical name: resource} for our resources, less the replaced ones whose delete is still to come."""
        resources = json.loads(self.run("stack", "export"))["deployment"].get("resources", [])
        return {r["urn"].split("::")[-1]: r for r in resources if "takoform:" in r["type"] and not r.get("delete")}

    def audit(self, *options, export=None):
        """Run `pulumi stack export | takoform-cron audit`."""
        host = {name: value for name, value in self.env.items() if name.startswith("TAKOFORM_")}
        return takoform_cron("audit", *options, stdin=(export or self.run("stack", "export")).encode(), **host)

    def urn(self, name, kind="WorkerCronTrigger"):
        return f"urn:pulumi:{self.name}::shop::pulumi-python:dynamic/takoform:{kind}::{name}"


@functools.cache
def _files_of_a_new_stack(name):
    """{path: content} of the project "shop" and its state after `pulumi stack init`, which so runs only once."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "project").mkdir()
        (folder / "project" / "Pulumi.yaml").write_text("name: shop\nruntime: python\n")
        Stack(folder, {}, name)
        paths = (path for part in ("project", "state") for path in (folder / part).rglob("*"))
        return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


def kill_with_descendants(process):
    """SIGKILL a command from `Stack.start`, and its plugins, which each have a process group of their own."""
    listed = subprocess.check_output(["ps", "-Ao", "pid=,ppid="]).splitlines()
    parents = dict(map(int, line.split()) for line in listed)
    family = [process.pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    for member in family:
        with suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    process.wait()
