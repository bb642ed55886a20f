"""What `check` takes for a plan, and how it shows what is in one."""

import html
import json
import re
import signal
import subprocess
import tracemalloc

import pytest
from markdown_it import MarkdownIt

from pulumi_takoform.plan import preview
from scripts.sandbox import wait_for
from tests.plan.plans import plan_of, trigger, worker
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


def test_a_plan_of_empty_steps_is_refused_in_little_memory(monkeypatch):
    raw = b'{"changeSummary": {}, "steps": [' + b"{}," * 100_000 + b"{}]}"
    refusal(b"")  # So that imports are not counted.
    tracemalloc.start()
    try:
        assert "not shaped" in refusal(raw)
        assert tracemalloc.get_traced_memory()[1] < 50 * len(raw)
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(preview, "MAX_VALUES", 100_000)
    assert "limit of 100,000 JSON values" in refusal(raw)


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
    assert len(cells) == len(NAMES) + 1  # The worker has a row too.
    assert set(NAMES[:5]) <= set(cells)


def test_no_value_of_a_worker_or_a_zone_becomes_markup():
    steps = [worker(name, [name], [f"{name}2"], space=name) for name in NAMES]
    steps += [trigger(name, None, {"cron": name, "timezone": name}, worker=name, space=name) for name in NAMES]
    shown = check(plan_of(*steps).encode(), "--format", "markdown").out
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(shown)
    assert set(re.findall(r"<([^ />]+)", page)) <= OUR_TAGS
    assert shown.replace("\n", "").isprintable()


def test_new_triggers_take_a_line_each_under_their_worker_after_the_findings():
    steps = [trigger(f"t{n:03}", None, f"{n % 60} {n // 60} * * *", worker=f"w{n % 2}") for n in range(144)]
    lines = check(plan_of(*steps, trigger("zz", None, "0 0 30 2 *", worker="w1")).encode()).out.splitlines()
    assert lines[0] == 'warning [never-fires] "zz"'
    assert [lines.index(f'Triggers of worker "w{n}":') for n in (0, 1)] == [3, 77]
    assert len(lines) == 153


@pytest.mark.parametrize(("options", "findings"), [([], 0), (["--deny", "update"], 400)])
def test_markdown_fits_a_comment_and_counts_what_it_leaves_out(options, findings):
    crons = [f"{n % 60} {n // 60} * * *" for n in range(400)]
    steps = [trigger(f"{'夜' * 30}{n}", cron, f"{cron[:-1]}1-6", worker=f"w{n % 3}") for n, cron in enumerate(crons)]
    shown = check(plan_of(*steps).encode(), "--format", "markdown", *options).out
    assert 50_000 < len(shown.encode()) < 65_536
    left_out = re.search(r"Left out to fit a comment: (\d+) findings and (\d+) changes", shown.splitlines()[-1])
    assert shown.count("\n- **") + int(left_out[1]) == findings
    assert shown.count("| update |") + int(left_out[2]) == 400
