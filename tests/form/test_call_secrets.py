import base64
import html
import json
from urllib.parse import quote

import pytest

from pulumi_takoform.form.call_settings import CallSettings

TOKEN = 'a+b/"c"<d>=e&f'
SECRETS = CallSettings(TOKEN, {"X-Env": "prod"}).secrets


@pytest.mark.parametrize("echo", [TOKEN, TOKEN[:9], json.dumps(TOKEN)[1:-1], quote(TOKEN, safe=""), html.escape(TOKEN)])
def test_an_echo_is_cut_out_however_it_is_spelt(echo):
    assert SECRETS.cut_from(f"{echo}: not {echo}{echo}.") == "[secret]: not [secret]."


def test_a_short_value_is_cut_only_as_a_word():
    assert SECRETS.cut_from("No product in env_prod") == "No product in env_[secret]"


def basic(credentials):
    return f"Basic {base64.b64encode(credentials).decode()}"


@pytest.mark.parametrize(
    ("header", "echo"),
    [
        (basic(b"cron:correct horse"), "correct horse"),
        (basic(b"cron:p:w"), "p:w"),
        (basic(b"sk_live_1:"), "sk_live_1"),
        (basic(b"id:a%2Bb"), "a+b"),
        (basic("cron:sésame".encode()), "sésame"),
        (basic("cron:sésame".encode()), "sÃ©same"),
        (basic("cron:sésame".encode("latin-1")), "sésame"),
        (basic(b"cron:hunter2").rstrip("=").replace("Basic", "ApiKey"), "hunter2"),
        ("Token hunter2", "hunter2"),
        ("abc/def/ghi", r"abc\/def\/ghi"),
        ("theme=dark; session=a%20b%20c", "a b c"),
        ('Token token="hunter2", realm=x', "hunter2"),
    ],
)
def test_what_a_service_takes_out_of_a_header_is_cut(header, echo):
    assert CallSettings(headers={"X-A": header}).secrets.cut_from(f"Bad ({echo})") == "Bad ([secret])"


@pytest.mark.parametrize("route", ["/a", "/ab", "/abc"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("body", [None, "long " * 1000])
def test_a_secret_is_cut_from_inside_base64(route, encode, body):
    query = "key=~~~hunter2???hunter2>>>"
    secrets = CallSettings(query=query, body=body).secrets
    before, after = secrets.cut_from(encode(f"{route}?{query}".encode()).decode()).split("[secret]")
    assert len(before) <= 8
    assert len(after) <= 2


def test_they_have_no_telling_repr():
    assert "prod" not in repr([SECRETS, CallSettings("prod")])
