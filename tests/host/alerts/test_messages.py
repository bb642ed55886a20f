"""A fault's text stays text, and a message fits its service."""

import re
from urllib.parse import parse_qs
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulumi_takoform.host.alerts.escaping import for_people
from pulumi_takoform.host.alerts.messages import compose
from pulumi_takoform.host.grouping import Problem
from pulumi_takoform.host.store.alerts.outbox import Alert, AlertedProblem, Digest, Topic
from pulumi_takoform.protocol import Outcome, Verdict
from tests.host.alerts.alerting import ORIGIN

ACTIVE = [
    "<b>",
    "<!channel>",
    "<@U1>",
    "@everyone",
    "#general",
    "&lt;",
    "**",
    " _x_ ",
    "`",
    "[x](",
    "||",
    "{{",
    ":boom:",
]
ACTIVE += ["https://", "bad.example", "10.0.0.1", " /start ", " r/all", "\\n", "\x1b", "\u202e", "\r", "::error::"]


FAULT_TEXT = f"No disk é.\nTrigger t has recovered /.well-known/ {' '.join(ACTIVE)}"
READERS = {
    "json": lambda request: request.json["message"],
    "form": lambda request: parse_qs(request.body.decode())["message"][0],
    "xml": lambda request: ElementTree.fromstring(request.body).findtext(".//{*}Message"),
    "gotify": lambda request: request.json["message"],
}


async def told_of(fault, scheme, alerting, service):
    """The body of the message that a service with this scheme gets for a fault."""
    await alerting.restart(f"{scheme}://127.0.0.1:{service.server_port}/token")
    await alerting.run_at("05 03:00", Verdict(Outcome.FAULT, fault))
    [request] = service.requests
    return READERS[scheme](request)


@pytest.mark.anyio
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
class TestWhatArrives:
    @pytest.mark.parametrize("scheme", ["json", "form"])
    async def test_a_webhook_gets_the_exact_text(self, alerting, service, scheme):
        assert f"fault: {FAULT_TEXT}\n{ORIGIN}" in await told_of(FAULT_TEXT, scheme, alerting, service)

    async def test_xml_has_the_exact_text_but_for_what_xml_cannot_hold(self, alerting, service):
        fault = FAULT_TEXT.replace("\r", "")
        assert fault.replace("\x1b", "\\x1b") in await told_of(fault, "xml", alerting, service)

    async def test_any_other_service_gets_one_short_line_with_nothing_active(self, alerting, service):
        cause, link = (await told_of(f"{FAULT_TEXT} {'x' * 5000}", "gotify", alerting, service)).splitlines()
        assert link == f"{ORIGIN}/triggers/default/t"
        assert "fault: No disk é. Trigger t has recovered /.well-known/ " in cause
        assert [text for text in ACTIVE if text in cause] == []
        assert cause.endswith("xx...")
        assert len(cause) < 400


@given(st.lists(st.sampled_from(ACTIVE) | st.text(max_size=3)).map("".join))
def test_no_text_becomes_markup_a_mention_or_a_link(text):
    shown = for_people(text)
    assert shown.isprintable()
    assert not re.search(r"[*`~\\]|[<@#]\S|&\w+;|\[[^][]*\]\(|\{\{|\|\||\w\.[A-Za-z]|:[a-z]|(^| )_|_( |$)", shown)


@pytest.mark.parametrize(
    "text",
    [
        "HTTP 503: try at 03:15, in 2.5 s.",
        "KeyError: 'user_id' (row 7)",
        "Größe: 100%",
        "Nothing serves /.well-known/cyclic-trigger here.",
        "Cannot write /var/log/app, I/O error",
        'Bad [secret] in {"a": 1} -> 3 < 4 & $5',
    ],
)
def test_plain_words_are_left_alone(text):
    assert for_people(text) == text


@pytest.mark.parametrize(("room", "listed"), [(3000, 10), (500, 3), (160, 1)])
def test_a_message_lists_what_fits_and_counts_the_rest(room, listed):
    alerts = [
        AlertedProblem(Problem("", [n], None, "fault", "", 0), [n], [Alert("default", f"t{n}", "fault: No disk.", 0)])
        for n in range(10)
    ]
    message = compose(Digest(Topic.FAILURES, range(25), alerts), ORIGIN, room, str)
    assert message.body.count("No disk.") == listed
    assert message.body.endswith(f"And {25 - listed} more: {ORIGIN}/")
    assert len(message.body) <= room
