import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulumi_takoform.form.addresses import check_worker_url
from pulumi_takoform.form.names import check_name, derive_name
from pulumi_takoform.text import inert_json, printable


@given(st.text(max_size=100))
def test_any_logical_name_gives_a_valid_name(logical):
    assert check_name(derive_name(logical, "shop", "dev"))


def test_a_derived_name_never_changes_and_differs_by_scope():
    assert derive_name("cleanup", "shop", "dev", "", "WorkerCronTrigger") == "cleanup-2fa31c1b0d"
    assert len({derive_name(*parts) for parts in [("a b", "x"), ("a_b", "x"), ("a b", "y"), ("b", "x", "a ")]}) == 4


@pytest.mark.parametrize("name", ["", "Api", "1st", "ends-", "a" * 64, "a_b", "api\n"])
def test_bad_names(name):
    with pytest.raises(ValueError, match="would do"):
        check_name(name)


@pytest.mark.parametrize("url", ["https://api.example", "http://web_1:8000/v1/", "http://[::1]:80", "http://10.0.0.7"])
def test_good_worker_urls(url):
    assert check_worker_url(url) == url


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("api.example", "http:// or https://"),
        ("file:///etc/passwd", "http:// or https://"),
        ("https://user:hunter2@api.example", "no credentials"),
        ("https://api.example?key=hunter2", "no query"),
        ("https://api.example/.well-known/cyclic-trigger/go", "base URL"),
        ("https://api.example\r\nX: y", "white space"),
        ("https://api.example:99999", "malformed"),
        ("http://169.254.169.254", "link-local"),
        ("http://[fe80::1]", "link-local"),
        ("http://[::ffff:169.254.0.1]", "link-local"),
        ("http://[64:ff9b::a9fe:a9fe]", "link-local"),
        ("http://2852039166", "usual notation"),
        ("http://0xa9.0xfe.0.1", "usual notation"),
    ],
)
def test_bad_worker_urls(url, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        check_worker_url(url)
    assert "hunter2" not in str(refusal.value)


@given(st.lists(st.sampled_from(["::", "##[", "##vso[", "#", " ", "\n", "\x1b[2J", "\u202e", "<{%", "é"])).map("".join))
def test_text_stays_text(text):
    shown = printable(text)
    assert shown.isprintable()
    assert not shown.lstrip().startswith("::")
    for opener in ("##[", "##vso[", "<{%"):
        assert opener not in shown
        assert opener not in inert_json(text.replace("<", ""))
    assert json.loads(inert_json(text)) == text
