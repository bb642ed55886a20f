import time
from types import SimpleNamespace

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulumi_takoform import retry_after
from pulumi_takoform.retry_after import LONGEST_WAIT_SECONDS, seconds_to_wait

NOW = 1_798_581_600  # Tue, 29 Dec 2026 22:00:00 GMT


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(retry_after, "time", SimpleNamespace(time=lambda: NOW))
        patch.setenv("TZ", "EST5EDT")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (" 17 ", 17),
        ("0", 0),
        ("Tue, 29 Dec 2026 22:00:05 GMT", 5),
        ("Tuesday, 29-Dec-26 22:00:05 GMT", 5),
        ("Tue Dec 29 22:00:05 2026", 5),
        ("Tue, 29 Dec 2026 22:00:05 -0000", 5),
        ("Tue, 29 Dec 2026 23:00:05 +0100", 5),
        ("Tue, 29 Dec 2026 21:00:00 GMT", 0),
        ("Fri, 31 Dec 9999 23:59:59 GMT", LONGEST_WAIT_SECONDS),
        pytest.param("9" * 5000, LONGEST_WAIT_SECONDS, id="5000 digits"),
        ("Tue, 29 Dec 99999999999999999999 22:00:05 GMT", None),
        ("Tue, 29 Dec 2026 22:00:05 +99999999999999999999", None),
        ("Tue, 32 Dec 2026 22:00:05 GMT", None),
        ("-5", None),
        ("\N{SUPERSCRIPT TWO}", None),
        ("soon", None),
        ("", None),
    ],
)
def test_a_wait_is_seconds_or_a_date_in_utc(in_new_york, value, seconds):
    assert seconds_to_wait({"retry-after": value}) == seconds


def test_a_reply_without_the_header_asks_for_no_wait():
    assert seconds_to_wait({}) is None


@pytest.mark.parametrize(("date", "seconds"), [("Tue, 29 Dec 2026 22:00:50 GMT", 10), ("yesterday", 60)])
def test_a_date_goes_by_the_senders_clock_if_it_shows_one(in_new_york, date, seconds):
    headers = httpx.Headers({"retry-after": "Tue, 29 Dec 2026 22:01:00 GMT", "date": date})
    assert seconds_to_wait(headers) == seconds


PARTS = ["Tue,", "29", "Dec", "2026", "22:00:05", "22.00", "GMT", "+0100", "-", ",", "29-Dec-26", "9" * 30, "0", ":"]


@given(st.lists(st.sampled_from(PARTS), max_size=7).map(" ".join) | st.text(max_size=20))
def test_no_text_raises(value):
    seconds = seconds_to_wait({"retry-after": value, "date": value})
    assert seconds is None or 0 <= seconds <= LONGEST_WAIT_SECONDS
