"""Trade a token for a session, whose cookie no script can read."""

import re
from urllib.parse import urlencode

from aiohttp import web

from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.http.principals import Principals
from pulumi_takoform.host.store.access import sessions
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.web.forms import fields_of
from pulumi_takoform.host.web.rendering import redirect, render

_COOKIE = "takoform_cron_session"
_OWN_ADDRESS = re.compile(r"/(timeline|triggers/[\w./-]+)?(\?[!-~]*)?", re.ASCII)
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
        if key := request.cookies.get(_COOKIE):
            found = await self._database.read(sessions.principal_id, key)
            if found and (principal := await self._principals.by_id(found)):
                return principal
        back = request.raw_path if request.method == "GET" else request.path.rpartition("/")[0]
        raise web.HTTPSeeOther("/sign-in" if back == "/" else f"/sign-in?{urlencode({'next': back})}")

    async def _form(self, request: web.Request) -> web.Response:
        return render("sign_in.html", next=_own_address(request.query.get("next", "")), problem=None)

    async def _sign_in(self, request: web.Request) -> web.Response:
        fields = await fields_of(request)
        back = _own_address(fields.get("next", ""))
        principal = await self._principals.by_token(fields.get("token", "").strip())
        if principal is None:
            problem = "This host has no such token. It may have been revoked."
            return render("sign_in.html", 403, next=back, problem=problem)
        response = redirect(back)
        response.set_cookie(
            _COOKIE,
            await self._database.write(sessions.start, principal.id),
            max_age=sessions.LIFETIME_SECONDS,
            httponly=True,
            samesite="Lax",  # Not Strict, or a link in an alert would always lead to the sign-in.
            secure=request.headers.get("Origin", "").startswith("https:"),  # The browser knows, behind any proxy.
        )
        return response

    async def _sign_out(self, request: web.Request) -> web.Response:
        await self._database.write(sessions.end, request.cookies.get(_COOKIE, ""))
        response = redirect("/sign-in")
        response.del_cookie(_COOKIE)
        return response


def _own_address(address: str) -> str:
    return address if _OWN_ADDRESS.fullmatch(address) else "/"
