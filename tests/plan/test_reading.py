"""What `check` takes for a plan, and how it shows what is in one."""

import html
import json
import re
import signal
import subprocess

import pytest
from markdown_it import MarkdownIt

from pulumi_takoform.plan import preview
from scripts.sandbox import wait_for
from tests.support.command import takoform_cron

NAMES = [
    "nightly",
    "夜間 nettoyage é",
    "<img src=x onerror=alert(1)> <!--",
    "[click](https://evil.example) ![](x) @everyone #1 :tada:",
    "a | b ` c `` **bold** _it_ ~~no~~ $x$ &amp;",
    'line\n# Heading\n\n"quoted\\',
    "\n##[error]owned \x1b[2J\u202e",
    "##vso[task.complete] <{%fg 1%}>",
    "x\n::error::owned",
]
OUR_TAGS = {"h3", "p", "ul", "li", "strong", "code", "table", "thead", "tbody", "tr", "th", "td"}
PROGRAM = f"""
class Other(pulumi.dynamic.ResourceProvider):
    def create(self, props):
        return pulumi.dynamic.CreateResult("id", props)
class Thing(pulumi.dynamic.Resource):
    pass
Thing(Other(), "other", {{"cron": "@daily", "worker": 7}})
parent = pulumi.ComponentResource("shop:jobs:Group", "group")
api = HttpWorker("api", url="http://127.0.0.1:1", handlers=["scheduled"])
for name in {NAMES!r}:
    WorkerCronTrigger(name, pulumi.ResourceOptions(parent=parent), worker=api, cron="0 3 * * *")
"""


def check(raw, *options):
    return takoform_cron("check", "--now", "2027-01-04", *options, stdin=raw)


def refusal(raw):
    ran = check(raw)
    assert (ran.code, ran.out) == (2, "")
    assert "pulumi preview --json" in ran.err
    return ran.err


@pytest.fixture(scope="module")
def plan(stack):
    return stack.plan(PROGRAM)


SAVED = {
    "crlf": lambda plan: plan.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda plan: plan.encode("utf-8-sig"),
    "powershell": lambda plan: plan.replace("\n", "\r\n").encode("utf-16"),
    "compact": lambda plan: json.dumps(json.loads(plan), sort_keys=True).encode(),
    "text around": lambda plan: f'warning: {{old}}\n{{"level": "info"}}\n[1/2] {{\n{plan}Done {{in 3s}}\n'.encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_plan_reads_the_same_however_it_was_saved(plan, saved, tmp_path):
    (file := tmp_path / "plan.json").write_bytes(SAVED[saved](plan))
    clean = check(plan.encode())
    assert check(file.read_bytes()) == check(b"", file) == clean
    assert (clean.code, f"{len(NAMES)} to create" in clean.out) == (0, True)


def test_a_plan_that_is_cut_off_anywhere_is_refused(plan):
    for end in [*range(0, len(plan), 211), len(plan.rstrip()) - 1]:
        refusal(plan[:end].encode())
    assert "cut off" in refusal(plan[:-20].encode())


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b" \n", "empty"),
        (b"error: no stack selected\n", "no JSON plan"),
        (b'{"name": "shop"}', "not a Pulumi plan"),
        (b'{"steps": 3, "changeSummary": {}}', "not shaped"),
        (b'{"changeSummary": {"create": 1}}', "only a summary"),
        (b'{"steps": ' + b"[" * 100_000, "nested too deeply"),
        (b"\xff\xd8\xff\xe0", "not utf-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_input_is_refused(raw, words):
    assert words in refusal(raw)


def test_two_plans_a_strange_step_and_too_much_are_refused(plan, monkeypatch):
    assert "2 plans" in refusal((plan * 2).encode())
    assert '"teleport"' in refusal(plan.replace('"op": "create"', '"op": "teleport"').encode())
    assert '"teleport"' in refusal(plan.replace('"op": "create"', '"op": "teleport"', 1).encode())  # The stack's own.
    monkeypatch.setattr(preview, "MAX_BYTES", 2**20)
    assert "limit of 1 MiB" in refusal(plan.ljust(2**20).encode() + b" ")


def test_pulumis_other_outputs_are_named(stack, plan):
    saved = stack.folder / "saved.json"
    assert "in text" in refusal(stack.run("preview", "--save-plan", str(saved), PULUMI_EXPERIMENTAL="1").encode())
    assert "--save-plan" in refusal(saved.read_bytes())
    assert "stack export" in refusal(stack.run("stack", "export").encode())
    assert "engine events" in refusal(stack.run("preview", "--json", PULUMI_ENABLE_STREAMING_JSON_PREVIEW="1").encode())


def test_a_cancelled_preview_is_refused(stack):
    waiting, go = stack.folder / "waiting", stack.folder / "go"
    stack.write(f"{PROGRAM}import os, time\nopen('waiting', 'w')\nwhile not os.path.exists('go'): time.sleep(0.05)")
    command = stack.command("preview", "--json")
    with subprocess.Popen(command, cwd=stack.folder, env=stack.env, stdout=subprocess.PIPE) as pulumi:
        wait_for(waiting.exists)
        pulumi.send_signal(signal.SIGINT)
        go.touch()
        assert "cancelled" in refusal(pulumi.stdout.read())
    stack.write(PROGRAM)


@pytest.mark.parametrize("output", ["text", "json", "markdown"])
def test_no_name_becomes_a_command_for_a_terminal_or_a_runner(plan, output):
    shown = check(plan.encode(), "--format", output).out
    assert shown.replace("\n", "").isprintable()
    assert not re.search(r"^\s*::|##\w*\[", shown, re.MULTILINE)


def test_json_keeps_every_name_whole(plan):
    assert [change["resource"] for change in check(plan.encode(), "--format", "json").json["changes"]] == sorted(NAMES)


def test_no_name_becomes_markup(plan):
    page = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(check(plan.encode(), "--format", "markdown").out)
    )
    assert set(re.findall(r"<([^ />]+)", page)) == OUR_TAGS
    cells = [html.unescape(cell) for cell in re.findall(r"<tr>\n<td><code>(.*)</code></td>", page)]
    assert len(cells) == len(NAMES)
    assert set(NAMES[:5]) <= set(cells)
