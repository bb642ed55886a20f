"""`path` and `token`, and the options that are refused."""

import math
from functools import partial

import pytest

from cyclic_trigger import Receiver
from tests.receiver.harness import said


def test_each_receiver_of_a_chain_answers_its_own_path(call):
    done, paths = [], ["", "/jobs", "/jobs/digest/"]
    chain = [Receiver(partial(done.append, path), path=path) for path in paths]
    assert call(*chain, path="/digest").result(60).status_code == 404
    for path in paths:
        assert said(call(*chain, path=path.rstrip("/"))) == (None, None)
    assert done == paths


@pytest.mark.parametrize(
    ("token", "authorization", "verdict"),
    [
        ({}, None, "none"),
        ({}, "Bearer new", "none"),
        ({"token": "new"}, "Bearer new", "accepted"),
        ({"token": "new\r\n"}, "bearer  new", "accepted"),
        ({"token": ["new", "old"]}, "Bearer new", "accepted"),
        ({"token": ["new", "old"]}, "Bearer old", "accepted"),
        *[
            ({"token": "new"}, wrong, "refused")
            for wrong in (None, "", "Bearer", "Bearer n", "Bearer newer", "Bearer NEW", "Basic new", "new")
        ],
    ],
)
def test_a_token_guards_the_work_and_options_says_how_it_was_judged(call, token, authorization, verdict):
    done, headers = [], {} if authorization is None else {"Authorization": authorization}
    receiver = Receiver(lambda: done.append(1), **token)
    assert said(call(receiver, method="OPTIONS", headers=headers)) == ("A trigger is a POST.", f"ready;token={verdict}")
    assert not done
    fault, note = said(call(receiver, headers=headers))
    if verdict == "refused":
        assert ("token is missing or wrong" in fault, note, done) == (True, None, [])
        assert said(call(receiver, headers={"Authorization": "Bearer new"})) == (None, None)  # It was not throttled.
    else:
        assert (fault, note, done) == (None, None, [1])


class Rows:
    def __call__(self, count=1):
        yield


async def async_rows():
    yield


REFUSED = [
    ({"work": None}, "not clean_up()"),
    ({"work": lambda event: None}, "no arguments .*'event'"),
    *[
        ({"work": work}, "contains yield")
        for work in (Rows(), Rows().__call__, partial(Rows().__call__, 2), async_rows)
    ],
    *[({"min_interval": seconds}, f"0 or more seconds, not {seconds!r}") for seconds in (-1, math.nan, "5")],
    *[({"time_limit": seconds}, "at most 604800") for seconds in (0, 604_801, math.nan, "60", None)],
    *[({"path": path}, "path must be") for path in ("jobs", "https://a.example/jobs", "/a?b", "/a b", "//a", None)],
    ({"path": "/jobs/.well-known/cyclic-trigger/go"}, "only the part before"),
    *[({"token": token}, "empty or None") for token in (None, "", " \n", [], ["hunter2", ""], ["a", None], b"hunter2")],
    *[({"token": token}, "printable ASCII") for token in ("hunter2é", "hunter2\nmore")],
    ({"background": True}, "needs report_to.*pass report_to=None"),
    ({"report_to": "https://cron.example"}, "needs background=True"),
    *[
        ({"report_to": url, "background": True}, "host's address")
        for url in ("", "cron.example", "ftp://a", "https://me:hunter2@a", "http://a:b", "http:///a", "http://a..b", 80)
    ],
]


@pytest.mark.parametrize(("options", "words"), REFUSED)
def test_a_bad_option_is_refused_at_once_and_no_secret_is_quoted(options, words):
    with pytest.raises((TypeError, ValueError), match=words) as refusal:
        Receiver(**{"work": print} | options)
    assert "hunter2" not in str(refusal.value)
