"""`make demo`: the whole life of a trigger, with the real Pulumi CLI, the real host and a real minute."""

import secrets
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from scripts import sandbox, tools

PROGRAM = """\
from pulumi_takoform import HttpWorker, WorkerCronTrigger

api = HttpWorker("api", name="api", url="{url}", handlers=["fetch", "scheduled"])
jobs = HttpWorker("jobs", name="jobs", url="{url}", handlers=["scheduled"])
site = HttpWorker("site", name="site", url="{url}", handlers=["fetch"])
WorkerCronTrigger("cleanup", name="cleanup", worker={worker}, cron="{cron}")
"""


class Demo:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        host_port, service_port = sandbox.free_port(), sandbox.free_port()
        self._folder = folder
        self._url = f"http://127.0.0.1:{service_port}"
        self.service_log = folder / "service.log"
        self._env = sandbox.pulumi_environment(folder) | {
            "TAKOFORM_ENDPOINT": f"http://127.0.0.1:{host_port}",
            "TAKOFORM_TOKEN": secrets.token_urlsafe(),
        }
        (folder / "Pulumi.yaml").write_text("name: demo\nruntime: python\n")
        service = [sys.executable, sandbox.ROOT / "examples" / "quickstart" / "service.py", service_port]
        for command, port, log in [
            (["takoform-cron", "serve", "--port", host_port], host_port, folder / "host.log"),
            (service, service_port, self.service_log),
        ]:
            stack.enter_context(sandbox.server(command, port, log, cwd=folder, env=self._env))
        print(f"The host is at {self._env['TAKOFORM_ENDPOINT']}, and the example service at {self._url}.")
        print(f"While the demo runs, its page is at {self._env['TAKOFORM_ENDPOINT']}/")
        print(f"Sign in with this throwaway token: {self._env['TAKOFORM_TOKEN']}")
        self.run("pulumi stack init demo")

    def declare(self, worker: str, cron: str, *, whole: bool = False) -> None:
        program = PROGRAM.format(url=self._url, worker=worker, cron=cron)
        (self._folder / "__main__.py").write_text(program)
        print("\n".join(f"    {line}" for line in program.splitlines()[0 if whole else -1 :]))

    def run(self, line: str, *, expect: int = 0) -> None:
        print(f"\n$ {line}")
        received = None
        for part in line.split(" | "):
            command = shlex.split(part)
            if command[0] == "pulumi":
                command += ["--non-interactive", "--color", "always" if sys.stdout.isatty() else "never"]
            done = subprocess.run(
                command, cwd=self._folder, env=self._env, input=received or "", capture_output=True, text=True
            )
            received = done.stdout
        print(done.stdout + done.stderr, end="")
        if bool(done.returncode) != bool(expect):
            raise SystemExit(f"The demo stops here: that command exited with {done.returncode}.")

    def wait_for_call(self, match: datetime) -> None:
        shown = None
        while "cleaning up" not in (log := self.service_log.read_text()):
            left = (match - datetime.now(UTC)).total_seconds()
            if left < -60:
                raise SystemExit("The demo stops here: the service was not called in its minute.")
            if (step := left // 10) != shown:
                shown = step
                print(f"Waiting for {match:%H:%M} UTC, when the host calls the service: {max(left, 0):.0f} s to go")
            time.sleep(0.2)
        print(f"The service says: {next(line for line in log.splitlines() if 'cleaning up' in line)}")


def heading(text: str) -> None:
    print(f"\n{'=' * 80}\n{text}\n")


def next_minute(lead_seconds: float) -> datetime:
    return (datetime.now(UTC) + timedelta(seconds=lead_seconds + 60)).replace(second=0, microsecond=0)


def show(demo: Demo) -> None:
    heading("1. Declare a trigger for the next minute that there is time for, preview it, and apply it.")
    match = next_minute(lead_seconds=20)
    demo.declare("api", f"{match.minute} {match.hour} * * *", whole=True)
    demo.run("pulumi preview")
    demo.run("pulumi up --yes --skip-preview")
    while datetime.now(UTC) >= match and "cleaning up" not in demo.service_log.read_text():
        print("\nThat minute began before the trigger existed, so it moves to a later one.")
        match = next_minute(lead_seconds=60)
        demo.declare("api", f"{match.minute} {match.hour} * * *")
        demo.run("pulumi up --yes --skip-preview")
    demo.run("takoform-cron list")

    heading("2. The host calls the service on its minute.")
    demo.wait_for_call(match)

    heading("3. A new cron is an update in place, and the diff says it in words.")
    demo.declare("api", "30 6 * * 1")
    demo.run("pulumi up --yes --skip-preview --diff")

    heading("4. A new worker is a replacement. This is what a reviewer sees in CI.")
    demo.declare("jobs", "30 6 * * 1")
    demo.run("pulumi preview --json --show-sames --show-replacement-steps | takoform-cron check")
    demo.run("pulumi up --yes --skip-preview")

    heading("5. A worker with no scheduled handler is refused, and the old trigger stays.")
    demo.declare("site", "30 6 * * 1")
    demo.run("pulumi preview", expect=1)
    demo.run("takoform-cron list")

    heading("6. Destroy it all. The history stays.")
    demo.run("pulumi destroy --yes --skip-preview")
    demo.run("takoform-cron runs")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit("Stopped."))
    tools.TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="demo-", dir=tools.TOOLS) as scratch, ExitStack() as servers:
        show(Demo(Path(scratch), servers))
