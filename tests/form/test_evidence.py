"""No piece of a secret is in the evidence of a run, wherever a text is cut short."""

import html
import json

import pytest

from pulumi_takoform.evidence.headers import request_id
from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.form import worker_replies
from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.endpoint_replies import EndpointJudge
from pulumi_takoform.host import service_text

TOKEN = "ЖЖЖ<b>ЖЖ  ЖЖЖ;ЖЖЖЖ&ЖЖЖ"
PIN = "ЖЖЖЖЖ"
SECRETS = CallSecrets([TOKEN, PIN])
PAGE = {"content-type": "text/html"}

# Each makes a status, headers and a body from a text, which is cut at these distances from one of its ends.
WAYS = {
    "error": (lambda text: (500, {}, text), [300]),
    "page": (lambda text: (502, PAGE, text), [300]),
    "escaped-page": (lambda text: (200, PAGE, f"<html>{html.escape(text)}"), [300]),
    "page-of-tags": (lambda text: (500, PAGE, text.replace("....", "<br>")), [16_384]),
    "short-text": (lambda text: (200, {}, text.strip(".")), [20]),
    "fault": (lambda text: (200, {}, json.dumps({"fault": text})), [2000]),
    "failure": (lambda text: (200, {}, json.dumps({"error": text})), [1960, 2000]),
    "other-keys": (lambda text: (200, {}, json.dumps({"seen": text})), [990]),
    "key": (lambda text: (200, {}, json.dumps({text.replace(".", " ").strip(): 1})), [20]),
    "redirect": (lambda text: (302, {"location": text}, ""), [500]),
    "cache": (lambda text: (200, {"x-cache": f"HIT {text}"}, "{}"), [150]),
    "request-id": (lambda text: (200, {"x-request-id": text}, "{}"), [150]),
}


def evidence(status, headers, body):
    """All that is kept of this reply, for an endpoint and for a worker."""
    judge, to_worker = EndpointJudge(None, (), SECRETS.cut_from), Reply(SECRETS.cut_from)
    for reply in (judge.reply, to_worker):
        reply.status, reply.headers = status, headers
        reply.add(body.encode())
    details = [judge.verdict().detail, worker_replies.judge_reply(to_worker).detail]
    return [request_id(to_worker), *(service_text.admit(detail, [SECRETS]) for detail in details)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("secret", [TOKEN, PIN])
def test_a_secret_that_straddles_a_cut_leaves_nothing(way, secret):
    make, cuts = WAYS[way]
    seen = ""
    for cut in cuts:
        for offset in range(max(cut - 36, 0), cut + 16, 3):
            near, far = "." * offset, "." * (cut + 100)
            seen += str([evidence(*make(f"{near}{secret}{far}")), evidence(*make(f"{far}{secret}{near}"))])
    assert "Ж" not in seen
    assert "[secret]" in seen or way == "key"


def test_the_services_own_id_of_a_request_comes_before_a_proxys():
    assert evidence(200, {"cf-ray": "edge", "x-request-id": "app\x1b"}, "{}")[0] == "app\\x1b"
    assert evidence(200, {"cf-ray": "edge", "x-request-id": ""}, "{}")[0] == "edge"
    assert evidence(200, {}, "{}")[0] is None
