"""Stand-ins, on loopback, for an OAuth 2 server and for Google."""

import base64
import functools
import json
import secrets
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote_plus

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import crypt, jwt

from pulumi_takoform.host.firing.auth import google_tokens
from tests.support.servers import Response, serving

CLIENT_SECRET = "hunter2+client%secret:/&="
ACCOUNT, HOSTS_ACCOUNT = "cron@shop.iam.gserviceaccount.com", "host@shop.iam.gserviceaccount.com"


def form_of(request):
    return dict(parse_qsl(request.body.decode()))


def bearer_of(request):
    return request.headers.get("authorization", "").removeprefix("Bearer ")


@contextmanager
def oauth2_server(token_length=40):
    """Gives the client "cron" a new token each time. The server has `issued`, and `auth` for a worker's settings."""

    def respond(request):
        form = form_of(request)
        basic = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
        client = [*map(unquote_plus, basic.split(":"))] if basic else [form["client_id"], form["client_secret"]]
        if (client, form["grant_type"]) != (["cron", CLIENT_SECRET], "client_credentials"):
            return Response(401, {"error": "invalid_client"})
        server.issued.append(secrets.token_urlsafe(token_length)[:token_length])
        return Response(body={"access_token": server.issued[-1], "token_type": "Bearer", "expires_in": 3600})

    with serving(respond) as server:
        server.issued, server.usual = [], respond
        client = {"token_url": f"{server.url}/token", "client_id": "cron", "client_secret": CLIENT_SECRET}
        server.auth = {"kind": "OAuth2Client"} | client
        yield server


@functools.cache
def key_pair(owner):
    """Someone's private and public key, in PEM."""
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private.decode(), key.public_key().public_bytes(
        pem, serialization.PublicFormat.SubjectPublicKeyInfo
    ).decode()


def google_key(origin, account=ACCOUNT, **changed):
    """The text of an account's JSON key."""
    key = {"type": "service_account", "project_id": "shop", "client_email": account, "token_uri": f"{origin}/token"}
    return json.dumps(key | {"private_key": key_pair(account)[0], "private_key_id": "key-1"} | changed, indent=2)


@contextmanager
def google(folder):
    """Google's token server, its certificates and its IAM Credentials API. The host's own key is a file in `folder`.

    The server has `access`, with the account and the scopes of each access token.
    """

    def id_token(account, audience, has_email):
        now, signer = int(time.time()), crypt.RSASigner.from_string(key_pair("google")[0], "google-1")
        claims = {"iss": "https://accounts.google.com", "aud": audience, "iat": now, "exp": now + 3600}
        email = {"email": account, "email_verified": True} if has_email else {}
        return jwt.encode(signer, claims | email).decode()

    def access_token(account, scopes):
        server.access[token := f"ya29.{secrets.token_urlsafe()}"] = account, scopes
        return token

    def for_assertion(form):
        account = jwt.decode(form["assertion"], verify=False)["iss"]
        try:
            claims = jwt.decode(form["assertion"], key_pair(account)[1], audience="https://oauth2.googleapis.com/token")
        except ValueError:
            return Response(400, {"error": "invalid_grant", "error_description": "Invalid JWT Signature."})
        if "target_audience" in claims:
            return Response(body={"id_token": id_token(account, claims["target_audience"], True)})
        return Response(body={"access_token": access_token(account, claims["scope"].split()), "expires_in": 3599})

    def as_account(request):
        account, _, method = request.path.removeprefix("/v1/projects/-/serviceAccounts/").partition(":")
        if (server.access.get(bearer_of(request), [None])[0], account) != (HOSTS_ACCOUNT, ACCOUNT):
            return Response(403, {"error": {"code": 403, "status": "PERMISSION_DENIED", "message": "It is denied."}})
        if method == "generateIdToken":
            return Response(body={"token": id_token(account, request.json["audience"], request.json["includeEmail"])})
        ends = datetime.fromtimestamp(time.time() + 3600, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return Response(body={"accessToken": access_token(account, request.json["scope"]), "expireTime": ends})

    def respond(request):
        if request.path == "/certs":
            return Response(body={"google-1": key_pair("google")[1]})
        return for_assertion(form_of(request)) if request.path == "/token" else as_account(request)

    with serving(respond) as server, pytest.MonkeyPatch.context() as patch:
        server.access, server.own_key_file = {}, folder / "hosts-key.json"
        server.own_key_file.write_text(google_key(server.url, HOSTS_ACCOUNT))
        patch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(server.own_key_file))
        patch.setattr(google_tokens, "IAM_CREDENTIALS", server.url)
        yield server
