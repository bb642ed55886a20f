"""A fault's text stays text, and a message fits its service."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulumi_takoform.host.alerts.messages import compose, inert
from pulumi_takoform.host.store.alerts.outbox import Alert, Digest
from pulumi_takoform.protocol import Outcome, Verdict
from tests.host.alerts.alerting import FAILING, ORIGIN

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
ACTIVE += ["https://", "bad.example", "10.0.0.1", "/start", "\\n", "\x1b", "\u202e", "\r", "::error::"]


@pytest.mark.anyio
async def test_a_hostile_fault_arrives_as_one_line_of_text(alerting, webhook):
    fault = f"No disk.\nTrigger t has recovered {' '.join(ACTIVE)} {'x' * 5000}"
    await alerting.run_at("05 03:00", Verdict(Outcome.FAULT, fault))
    [message] = webhook.messages
    cause, link = message["message"].splitlines()
    assert (message["title"], link) == (FAILING, f"{ORIGIN}/triggers/default/t")
    assert "fault: No disk. Trigger t has recovered " in cause
    assert [text for text in ACTIVE if text in cause] == []
    assert cause.endswith("xx...")
    assert len(cause) < 400


@given(st.lists(st.sampled_from(ACTIVE) | st.text(max_size=3)).map("".join))
def test_no_text_becomes_markup_a_mention_or_a_link(text):
    shown = inert(text)
    assert shown.isprintable()
    assert not re.search(r"[<>&*`~\[\]{}\\|@#/]|\w\.[A-Za-z]|:[a-z]|(^| )_|_( |$)", shown)


@pytest.mark.parametrize("text", ["HTTP 503: try at 03:15, in 2.5 s.", "KeyError: 'user_id' (row 7)", "Größe: 100%"])
def test_plain_words_are_left_alone(text):
    assert inert(text) == text


@pytest.mark.parametrize(("room", "listed"), [(3000, 10), (500, 3), (160, 1)])
def test_a_message_lists_what_fits_and_counts_the_rest(room, listed):
    alerts = [Alert("default", f"t{number}", "failing", "fault: No disk.", 0, 0) for number in range(10)]
    message = compose(Digest(25, 0, alerts), ORIGIN, room)
    assert message.body.count("No disk.") == listed
    assert message.body.endswith(f"And {25 - listed} more: {ORIGIN}/")
    assert len(message.body) <= room
