"""Trade a token for a session, whose cookie no script can read."""

import asyncio
import re
from urllib.parse import urlencode

from aiohttp import web

from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.http.principals import Principals
from pulumi_takoform.host.store.access import sessions
from pulumi_takoform.host.store.db.database import OUTAGES, Database
from pulumi_takoform.host.web.forms import fields_of
from pulumi_takoform.host.web.rendering import redirect, render

_COOKIE = "takoform_cron_session"
_MOST_KEYS = 8
"""A browser shares a cookie among all the ports of one name. So it holds a key for each host there."""
_SIGN_OUT_SECONDS = 3
_REASONS = {
    "ended": "Your session has ended. Sign in again.",
    "not-done": "Your session had ended, so nothing was done. Sign in, and then do it again.",
    "switch": "Sign in with another token. That ends your present session.",
    "not-stored": (
        "You are signed out in this browser. The host could not reach its database, so it may keep the session "
        "until that runs out."
    ),
}
_OWN_ADDRESS = re.compile(r"/(timeline|problem/\w+|triggers/[\w./-]+)?(\?[!-~]*)?", re.ASCII)
"""Where a sign-in may lead. Nothing else does, so that a link to it cannot send anyone to another site."""


class SignInRoutes:
    def __init__(self, database: Database, principals: Principals) -> None:
        self._database = database
        self._principals = principals

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/sign-in", self._form),
            web.post("/sign-in", self._sign_in),
            web.post("/sign-out", self._sign_out),
        ]

    async def signed_in(self, request: web.Request) -> Principal:
        """Return who is signed in, or redirect to the form. The token is looked up each time, so revoking it holds."""
        if principal := await self._reader(request):
            return principal
        if request.method == "POST":
            query = {"next": request.path.rpartition("/")[0].removeprefix("/problem"), "why": "not-done"}
        else:
            had_session = _COOKIE in request.cookies
            query = {"next": "" if request.raw_path == "/" else request.raw_path, "why": "ended" if had_session else ""}
        given = urlencode({key: value for key, value in query.items() if value})
        raise web.HTTPSeeOther(f"/sign-in?{given}" if given else "/sign-in")

    async def _reader(self, request: web.Request) -> Principal | None:
        keys = _keys(request)
        found = await self._database.read(sessions.principal_id, keys) if keys else None
        return await self._principals.by_id(found) if found else None

    async def _form(self, request: web.Request) -> web.Response:
        back, why = _own_address(request.query.get("next", "")), request.query.get("why", "")
        if why != "switch" and await self._reader(request):
            return redirect(back)
        return render("sign_in.html", next=back, problem=None, reason=_REASONS.get(why))

    async def _sign_in(self, request: web.Request) -> web.Response:
        fields = await fields_of(request)
        back = _own_address(fields.get("next", ""))
        principal = await self._principals.by_token(fields.get("token", "").strip())
        if principal is None:
            problem = "This host has no such token. It may have been revoked."
            return render("sign_in.html", 403, next=back, problem=problem, reason=None)
        others = await self._database.write(sessions.end, _keys(request))
        return _redirect_with(request, back, [await self._database.write(sessions.start, principal.id), *others])

    async def _sign_out(self, request: web.Request) -> web.Response:
        """End the session. The browser forgets it even if the database cannot."""
        try:
            async with asyncio.timeout(_SIGN_OUT_SECONDS):
                others = await self._database.write(sessions.end, _keys(request))
        except (TimeoutError, *OUTAGES):
            return _redirect_with(request, "/sign-in?why=not-stored", [])
        return _redirect_with(request, "/sign-in", others)


def _keys(request: web.Request) -> list[str]:
    return re.findall(r"[\w-]{43}", request.cookies.get(_COOKIE, ""), re.ASCII)[:_MOST_KEYS]


def _redirect_with(request: web.Request, address: str, keys: list[str]) -> web.Response:
    """Redirect, and leave the browser with only these keys."""
    response = redirect(address)
    response.set_cookie(
        _COOKIE,
        ".".join(keys[:_MOST_KEYS]),
        max_age=sessions.LIFETIME_SECONDS if keys else 0,
        httponly=True,
        samesite="Lax",  # Not Strict, or a link in an alert would always lead to the sign-in.
        secure=request.headers.get("Origin", "").startswith("https:"),  # The browser knows, behind any proxy.
    )
    return response


def _own_address(address: str) -> str:
    return address if _OWN_ADDRESS.fullmatch(address) else "/"
