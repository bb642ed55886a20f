"""Fetch a Google service account's token: with its key, or by acting as it. This module needs the extra `google`.

google-auth signs, and finds the host's own credentials. The requests for a worker's token are made here, because the
library would make one of them outside the host's client, and so past --allow.
"""

import asyncio
import time
from datetime import datetime
from functools import lru_cache
from typing import Any

import google.auth
from google.auth import crypt, jwt
from google.auth.credentials import Credentials, TokenState
from google.auth.exceptions import GoogleAuthError
from google.auth.transport.requests import Request

from pulumi_takoform.form.auth import GoogleAuth, GoogleIdToken, GoogleKey
from pulumi_takoform.host.firing.auth.token_servers import Answer, FetchError, Token, TokenServers, token_in
from pulumi_takoform.text import quote

IAM_CREDENTIALS = "https://iamcredentials.googleapis.com"
_ASSERTION_AUDIENCE = "https://oauth2.googleapis.com/token"
_ASSERTION_SECONDS = 3600
_JWT_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_DEFAULT_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


class GoogleTokens:
    def __init__(self, servers: TokenServers) -> None:
        self._servers = servers
        self._own_credentials: Credentials | None = None
        self._own_token: asyncio.Task[str] | None = None

    def token_url(self, auth: GoogleAuth) -> str:
        if auth.parsed_key:
            return auth.parsed_key.token_uri
        method = "generateIdToken" if isinstance(auth, GoogleIdToken) else "generateAccessToken"
        return f"{IAM_CREDENTIALS}/v1/projects/-/serviceAccounts/{auth.service_account}:{method}"

    def check_key(self, key: GoogleKey) -> None:
        """Raise ValueError unless the key can sign. It takes tens of milliseconds the first time."""
        try:
            _assertion(key, {})
        except Exception:  # The libraries raise many kinds of error for a bad key, and some quote it.
            raise ValueError("auth: the key's private_key is not an RSA key in PEM, as Google makes them.") from None

    async def fetch(self, auth: GoogleAuth) -> Token:
        return await (self._with_key(auth, auth.parsed_key) if auth.parsed_key else self._as_account(auth))

    async def _with_key(self, auth: GoogleAuth, key: GoogleKey) -> Token:
        """Exchange a signed assertion for a token: RFC 7523."""
        if isinstance(auth, GoogleIdToken):
            claims = {"target_audience": auth.audience}
        else:
            claims = {"scope": " ".join(auth.scopes or _DEFAULT_SCOPES)}
        assertion = await asyncio.to_thread(_assertion, key, claims)
        form = {"grant_type": _JWT_GRANT, "assertion": assertion}
        answer = await self._servers.post_form(key.token_uri, form, {}, [assertion])
        if isinstance(auth, GoogleIdToken):
            return _id_token_in(answer, "id_token", key.token_uri)
        return token_in(answer, "access_token", key.token_uri, answer.get("expires_in"))

    async def _as_account(self, auth: GoogleAuth) -> Token:
        """Ask the IAM Credentials API. That is the only place that the host's own token goes to."""
        url = self.token_url(auth)
        if self._own_token is None or self._own_token.done():
            self._own_token = asyncio.create_task(asyncio.to_thread(self._fresh_own_token))
        own_token = await asyncio.shield(self._own_token)
        if isinstance(auth, GoogleIdToken):
            answer = await self._servers.post_json(url, {"audience": auth.audience, "includeEmail": True}, own_token)
            return _id_token_in(answer, "token", url)
        answer = await self._servers.post_json(url, {"scope": auth.scopes or _DEFAULT_SCOPES}, own_token)
        return token_in(answer, "accessToken", url, _seconds_until(answer.get("expireTime")))

    def _fresh_own_token(self) -> str:
        """Use the library's own transport. On Google Cloud it asks a link-local address, which our client refuses."""
        try:
            own = self._own_credentials = self._own_credentials or google.auth.default(_DEFAULT_SCOPES)[0]
            if own.token_state is not TokenState.FRESH:
                own.refresh(Request())
            return str(own.token)
        except GoogleAuthError as error:
            self._own_credentials = None  # The operator may be about to replace their file.
            cause = quote(str(error.args[0]) if error.args else type(error).__name__, 300)
            raise FetchError(IAM_CREDENTIALS, f"The host's own Google credentials failed: {cause}.") from None


def _assertion(key: GoogleKey, claims: dict[str, Any]) -> str:
    now = int(time.time())
    usual = {"iss": key.client_email, "aud": _ASSERTION_AUDIENCE, "iat": now, "exp": now + _ASSERTION_SECONDS}
    signed: bytes = jwt.encode(_signer(key), usual | claims)
    return signed.decode()


@lru_cache(maxsize=256)
def _signer(key: GoogleKey) -> crypt.Signer:
    signer: crypt.Signer = crypt.RSASigner.from_string(key.private_key, key.private_key_id)
    return signer


def _id_token_in(answer: Answer, key: str, url: str) -> Token:
    """An ID token states its own lifetime. The service verifies it, so the host need not."""
    text = token_in(answer, key, url, None).text
    try:
        claims = jwt.decode(text, verify=False)
        return token_in(answer, key, url, claims["exp"] - claims["iat"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FetchError(url, f"Its {key} is not a JWT that says when it ends.") from None


def _seconds_until(moment: object) -> int | None:
    try:
        return int(datetime.fromisoformat(str(moment)).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
