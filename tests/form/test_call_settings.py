import pytest

from pulumi_takoform.form.call_settings import CallSettings


def checked(**given):
    return CallSettings.checked(given)


def test_values_come_back_as_they_are_sent():
    assert checked(token=" hunter2\r\n").token == "hunter2"
    assert checked(headers={"Authorization": "Basic aGk=\n"}).headers == {"Authorization": "Basic aGk="}
    assert checked(retry_statuses=[503.0, 429, 503]).retry_statuses == [429, 503]


@pytest.mark.parametrize(
    ("token", "words"),
    [
        (" \n", "not empty"),
        (7, "a string"),
        ("hunter2\nX-Admin: 1", "one line"),
        ("hunter2é", "ASCII"),
        ("hunter2" * 2000, "over 8000"),
        ("Bearer hunter2", "leave out"),
    ],
    ids=range(6),
)
def test_a_bad_token_is_refused_unquoted(token, words):
    with pytest.raises(ValueError, match=words) as refusal:
        checked(token=token)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        (["X-Key: hunter2"], "mapping"),
        ({"X-Key: hunter2": "1"}, "no colon"),
        ({"X-Key": "hunter2\r\nHost: a"}, "one line"),
        ({"X-Key": 7}, "string"),
        ({"X-Key": "hunter2", "x-key": "hunter2"}, "twice"),
        ({"authorization": "hunter2"}, "one or the other"),
        ({f"X-{n}": "hunter2" for n in range(33)}, "at most 32"),
        ({f"X-{n}": "hunter2" * 1000 for n in range(3)}, "together"),
        *[({name: "hunter2"}, "break") for name in ("Host", "content-TYPE", "Accept-Encoding", "Transfer-Encoding")],
    ],
)
def test_bad_headers_are_refused_unquoted(headers, words):
    with pytest.raises(ValueError, match=words) as refusal:
        checked(token="a-token", headers=headers)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("statuses", [[200], [302], [600], ["503"], [503.5], [True], 503, "503"])
def test_only_error_statuses_can_be_retried(statuses):
    with pytest.raises(ValueError, match="400 to 599"):
        checked(retry_statuses=statuses)
