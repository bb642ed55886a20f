"""The code blocks of the README and the guides, run as they stand, with servers on loopback for their addresses."""

import re
import shlex
import textwrap

import pytest

from scripts.sandbox import ROOT, wait_for
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.receivers import through
from tests.support.servers import Response
from tests.support.stacks import Stack
from tests.support.webhook import webhook_server

README = ROOT / "README.md"
JOBS, PULL_REQUESTS, HOST, INCIDENTS = (
    ROOT / "docs" / "guides" / f"{name}.md" for name in ("jobs", "pull-requests", "host", "incidents")
)
SECRET = "the-cron-secret-of-the-shop"


def blocks(page, heading, language):
    """The code blocks under one heading."""
    section = page.read_text(encoding="utf-8").split(f"# {heading}\n")[1].split("\n## ")[0]
    return [textwrap.dedent(block) for block in re.findall(rf"```{language}\n(.*?) *```", section, re.DOTALL)]


def commands(block):
    """The arguments of each `takoform-cron` in a block."""
    return [shlex.split(line) for line in re.findall(r"^(?:\$ )?takoform-cron (.*)", block, re.MULTILINE)]


def shown(block):
    """The lines of output in a console block."""
    return [line for line in block.splitlines() if not line.startswith(("$ ", "..."))]


class Reader:
    """Someone who has deployed the jobs of the first guide, and types what the guides say."""

    def __init__(self, folder, host, service):
        self.host, self.service = host, service
        self.stack = Stack(folder, host.environment, "prod")
        self.stack.run("config", "set", "--secret", "cronSecret", SECRET)
        program = blocks(JOBS, "Declare a job", "python") + blocks(JOBS, "Declare many jobs from a list", "python")
        self.program = "\n".join(program).replace("https://shop.example", service.url)
        service.respond = lambda request: Response(body={"sent": 1})
        self.stack.apply(self.program)

    def types(self, block):
        """Run a block's commands, and answer yes to any question."""
        block = block.replace("--service shop.example", f"--service {self.service.url}")
        return [takoform_cron(*line, stdin=b"y\n", terminal=True, **self.host.environment) for line in commands(block)]

    def calls(self):
        """(path, match) of each call since this was last asked."""
        calls = sorted((call.path, call.headers["takoform-cron-scheduled-for"]) for call in self.service.requests)
        self.service.requests.clear()
        return calls


def codes(results):
    return [result.code for result in results]


@pytest.fixture
def reader(tmp_path, host, service):
    return Reader(tmp_path, host, service)


def test_the_readme_shows_the_diff_that_pulumi_prints(stack):
    [program], [diff] = (blocks(README, "pulumi-takoform", language) for language in ("python", "console"))
    stack.apply(program.replace("30 6 * * 1", "0 3 * * *"))
    stack.write(program)
    printed = [line.split() for line in stack.run("preview", "--diff").splitlines()]
    assert [line for line in shown(diff) if line.split() not in printed] == []


def test_the_jobs_are_called_and_a_slip_fails_the_check_until_it_is_accepted(reader, tmp_path, monkeypatch):
    fired, listed = reader.types(*blocks(JOBS, "Declare a job", "sh"))
    [call] = reader.service.requests
    assert (fired.code, call.method, call.path) == (0, "GET", "/cron/digest")
    assert call.headers["authorization"] == f"Bearer {SECRET}"
    assert all(name in listed.out for name in ("digest", "sync", "cleanup", "invoices", "payroll"))
    [explain] = blocks(JOBS, "Check each schedule", "console")
    assert reader.types(explain)[0].out.splitlines() == shown(explain)

    monkeypatch.chdir(tmp_path)
    [token] = reader.types(*blocks(PULL_REQUESTS, "Add it to CI", "sh"))
    reader.stack.env["TAKOFORM_TOKEN"] = token.out.strip()
    [check] = blocks(PULL_REQUESTS, "Check pull requests", "console")
    flags = re.findall(r"--show-\S+", check)
    (tmp_path / "plan.json").write_text(reader.stack.plan(reader.program.replace("0 6 1 * *", "0 6 * * *"), *flags))
    [failed] = reader.types(check)
    assert failed.code == 1
    [line] = blocks(PULL_REQUESTS, "Accept a change that is meant", "text")
    its_id, our_id = line.split()[0], re.search(r"id: (\S+)", failed.out)[1]  # An id depends on the service's port.
    assert set(shown(check.replace(its_id, our_id))) <= set(failed.out.splitlines())
    (tmp_path / "cron-accepted.txt").write_text(line.replace(its_id, our_id))
    assert codes(reader.types(check)) == [0]


def test_an_outage_is_handled_and_each_lost_job_is_called_once_for_its_own_day(reader):
    host, service = reader.host, reader.service

    def failing():
        return {
            run["program_name"] for run in takoform_cron("status", "--format=json", **host.environment).json["failing"]
        }

    # The host sleeps through four weeks, and the service fails at the match that it wakes for.
    service.respond = lambda request: Response(500)
    host.clock.set(at("2027-02-01 06:00"))
    wait_for(lambda: len(service.requests) == 2 and all(run["outcome"] != "running" for run in host.runs()))
    host.wait_for_the_scheduler()
    assert failing() == {"digest", "sync", "cleanup", "invoices", "payroll"}
    reader.calls()
    service.respond = lambda request: Response(body={"sent": 1})

    look, pause, run_again, give_up = blocks(INCIDENTS, "A job is failing", "sh")
    assert codes(reader.types(look + pause + run_again)) == [1, 0, 0, 0, 0, 0]
    assert reader.calls() == [("/payroll/run", "2027-02-01T06:00:00Z")]
    assert codes(reader.types(give_up.replace("payroll", "cleanup"))) == [0]
    assert codes(reader.types(*blocks(INCIDENTS, "A service was down", "sh"))) == [0, 0, 0]
    assert reader.calls() == [("/cron/sync", "2027-02-01T06:00:00Z"), ("/invoices/send", "2027-01-29T18:00:00Z")]

    assert codes(reader.types(pause + blocks(INCIDENTS, "Pause for maintenance", "sh")[0])) == [0, 0, 0]
    triggers = takoform_cron("list", "--format=json", **host.environment).json
    assert [trigger["program_name"] for trigger in triggers if trigger["paused"]] == ["payroll"]


def test_a_long_job_runs_until_its_receiver_reports(stack, host, service, monkeypatch):
    in_the_service, in_the_program = blocks(JOBS, "Run a job that takes hours", "python")
    monkeypatch.setenv("CRON_SECRET", SECRET)
    seen = []

    def rebuild_index():
        seen.append(host.runs()[0]["outcome"])

    names = {"rebuild_index": rebuild_index, "app": None}
    exec(in_the_service.replace("https://cron.example", host.url), names)
    service.respond = through(names["receiver"])
    stack.apply(f"secret = {SECRET!r}\n" + in_the_program.replace("https://search.example", service.url))
    run = takoform_cron("fire", "rebuild", "--format=json", **host.environment).json
    assert (seen, run["outcome"]) == (["running"], "accepted")


def test_the_hosts_tokens_are_made_and_its_channel_is_tested(host):
    [tokens] = blocks(HOST, "Give each person and pipeline a token", "sh")
    deploy, on_call, _, _ = (takoform_cron(*line, **host.environment) for line in commands(tokens))
    answers = [takoform_cron("list", **host.environment | {"TAKOFORM_TOKEN": t.out.strip()}) for t in (deploy, on_call)]
    assert codes(answers) == [0, 2]

    [alerts] = blocks(HOST, "Be told when a job fails", "sh")
    [(variable, url)], [line] = re.findall(r'export (\w+)="(.*)"', alerts), commands(alerts)
    with webhook_server() as webhook:
        assert takoform_cron(*line, **{variable: url.replace("9000", str(webhook.server_port))}).code == 0
    assert [request.path for request in webhook.requests] == ["/hook"]
