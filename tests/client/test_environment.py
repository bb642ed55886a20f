"""What a machine's proxies and certificates, and a host's passing fault, do to the command line."""

import json
import ssl
import subprocess
import sys

import pytest

from scripts import sandbox
from tests.support.command import takoform_cron
from tests.support.outside import forward_to
from tests.support.servers import Response, serving


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"NO_PROXY": "[::1]", "no_proxy": "[::1]"}, "without brackets"),
        ({"ALL_PROXY": "socks5://127.0.0.1:1", "NO_PROXY": "", "no_proxy": ""}, "SOCKS"),
        ({"ALL_PROXY": "gopher://me:hunter2@127.0.0.1:1", "NO_PROXY": "", "no_proxy": ""}, "A proxy is a URL"),
        ({"SSL_CERT_FILE": "no-such-file.pem"}, "SSL_CERT_FILE"),
    ],
)
def test_a_setting_that_cannot_be_used_is_named(environment, words):
    ran = takoform_cron("list", "--endpoint", "https://127.0.0.1:1", **environment)
    assert (ran.code, words in ran.err, "hunter2" in ran.err) == (2, True, False), ran.err


def test_an_untrusted_certificate_is_named_with_the_way_to_trust_it(host, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(lambda request: Response(404), tls=tls) as server:
        environment = {"TAKOFORM_ENDPOINT": server.url, "NO_PROXY": "*"}
        refusal = takoform_cron("list", **environment).err
        assert ("is not trusted" in refusal, "SSL_CERT_FILE" in refusal, "running?" in refusal) == (True, True, False)
        assert "not a Takoform host" in takoform_cron("list", SSL_CERT_FILE=str(certificate), **environment).err


def test_a_retry_prints_nothing(host):
    first, forward = iter([Response(503)]), forward_to(host)
    with serving(lambda request: next(first, None) or forward(request)) as flaky:
        environment = sandbox.clean_environment() | host.environment | {"TAKOFORM_ENDPOINT": flaky.url}
        command = [sys.executable, "-m", "pulumi_takoform.cli", "list", "--format", "json"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert flaky.requests[0].path == flaky.requests[1].path
    assert json.loads(done.stdout) == []
    assert done.stderr == ""
