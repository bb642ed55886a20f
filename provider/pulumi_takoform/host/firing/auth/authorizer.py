"""Stand in front of the Caller, and give each call of a worker that has `auth` its token."""

import asyncio
import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pulumi_takoform.form.addresses import service_of
from pulumi_takoform.form.auth import Auth, GoogleIdToken, OAuth2Client
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.auth import oauth2
from pulumi_takoform.host.firing.auth.cache import Fetch, TokenCache
from pulumi_takoform.host.firing.auth.google_accounts import GoogleAccounts
from pulumi_takoform.host.firing.auth.token_servers import FetchError, Token, TokenServers
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.caller import Caller
from pulumi_takoform.host.firing.outbound.client import Client
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.workers.settings import Binding
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import failed

if TYPE_CHECKING:
    from pulumi_takoform.host.firing.auth.google_tokens import GoogleTokens

_NO_EXTRA = 'for Google\'s tokens the host needs the extra "google": add [google] to the package that you install.'
_TOO_SLOW = "It has not answered in time."
_STILL_REFUSED = "Its token was newly fetched, so check the audience or the scope in auth, and the account's rights."


class Authorizer:
    def __init__(
        self, database: Database, client: Client, allow_list: AllowList, accounts: GoogleAccounts, limits: Limits
    ) -> None:
        self._database = database
        self._caller = Caller(client)
        self._servers = TokenServers(client)
        self._allow_list = allow_list
        self._accounts = accounts
        self._cache = TokenCache(database.clock, most_waiting=max(limits.calls // 8, 1))
        self._google_tokens: GoogleTokens | None = None
        if accounts:
            try:
                self._google()
            except ValueError as error:
                raise StartError(f"--google-account: {error}") from None

    async def close(self) -> None:
        await self._cache.close()

    async def check(self, auth: Auth, space: str) -> None:
        """Raise ValueError if this host would not fetch a token with these credentials. No server is asked."""
        if problem := self._problem(auth, space):
            raise ValueError(f"auth: {problem}")
        if problem := self._allow_list.url_problem(self._token_url(auth), with_secrets=True):
            raise ValueError(f"auth: its token server cannot be asked: {problem}")
        if not isinstance(auth, OAuth2Client) and auth.parsed_key:
            await asyncio.to_thread(self._google().check_key, auth.parsed_key)

    async def call(self, target: CallTarget, window_seconds: float, run: RunIdentity | None = None) -> Attempt:
        """Try a call, as `Caller.call` does. After a 401, which has started no work, try once more with a new token."""
        if (auth := _auth_of(target)) is None:
            return await self._caller.call(target, window_seconds, run)
        if problem := self._problem(auth, target.space):
            return Attempt(failed(f"No call was made: {problem}"), Reach.NOT_CALLED)
        closes_at = time.monotonic() + window_seconds
        attempt = await self._call_with(fetch := self._fetch(auth), auth, target, closes_at, run)
        if attempt.status == 401 and self._cache.is_worth_renewing(fetch) and time.monotonic() < closes_at:
            attempt = await self._call_with(self._fetch(auth, refused=fetch), auth, target, closes_at, run)
        if attempt.status == 401:
            return attempt._replace(verdict=failed(f"{attempt.verdict.detail} {_STILL_REFUSED}"))
        return attempt

    async def readiness_problem(self, target: CallTarget) -> str | None:
        """Ask as `Caller.readiness_problem` does, for settings that have passed `check`."""
        if auth := _auth_of(target):
            if not isinstance(token := await self._token(self._fetch(auth), auth), Token):
                return str(token)
            target = _with_token(target, token)
        return await self._caller.readiness_problem(target)

    async def _call_with(
        self, fetch: Fetch, auth: Auth, target: CallTarget, closes_at: float, run: RunIdentity | None
    ) -> Attempt:
        token = await self._token(fetch, auth)
        if isinstance(token, Token) and time.monotonic() >= closes_at:
            token = FetchError(self._token_url(auth), _TOO_SLOW)
        if isinstance(token, FetchError):
            return Attempt(failed(str(token)), token.reach)
        attempt = await self._caller.call(_with_token(target, token), closes_at - time.monotonic(), run)
        if attempt.status not in (None, 401):
            fetch.is_unproven_renewal = False
        if attempt.verdict.promise:
            return attempt._replace(sealed_token=Binding(target.url, {"token": token.text}).seal(self._database.keys))
        return attempt

    async def _token(self, fetch: Fetch, auth: Auth) -> Token | FetchError:
        url = self._token_url(auth)
        return await self._cache.result(fetch, service_of(url)) or FetchError(url, _TOO_SLOW)

    def _fetch(self, auth: Auth, refused: Fetch | None = None) -> Fetch:
        if isinstance(auth, OAuth2Client):
            return self._cache.current(auth, partial(oauth2.fetch, self._servers, auth), refused)
        return self._cache.current(auth, partial(self._google().fetch, auth), refused)

    def _problem(self, auth: Auth, space: str) -> str | None:
        """This is asked at each call too, since the host may have been started with other options since the put."""
        if isinstance(auth, OAuth2Client):
            return None
        try:
            self._google()
        except ValueError as error:
            return str(error)
        return self._accounts.problem(space, auth.service_account) if auth.service_account else None

    def _token_url(self, auth: Auth) -> str:
        return auth.token_url if isinstance(auth, OAuth2Client) else self._google().token_url(auth)

    def _google(self) -> "GoogleTokens":
        """Load google-auth when it is first needed. Raises ValueError if it is not installed."""
        if self._google_tokens is None:
            try:
                from pulumi_takoform.host.firing.auth.google_tokens import GoogleTokens
            except ImportError:
                raise ValueError(_NO_EXTRA) from None
            self._google_tokens = GoogleTokens(self._servers)
        return self._google_tokens


def _auth_of(target: CallTarget) -> Auth | None:
    auth = target.settings.auth
    return replace(auth, audience=target.url) if isinstance(auth, GoogleIdToken) and not auth.audience else auth


def _with_token(target: CallTarget, token: Token) -> CallTarget:
    """It goes as a header and not as `token`, since a proxy may check it where the receiver checks none."""
    headers = target.settings.headers | {"Authorization": f"Bearer {token.text}"}
    return replace(target, settings=replace(target.settings, headers=headers))
