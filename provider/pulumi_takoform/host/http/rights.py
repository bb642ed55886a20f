"""The right that each route needs, and the middleware that enforces it. A route with none is refused.

It also keeps a token to its spaces wherever the URL says enough: `?space=` or `{space}` for another is 403, and
a `{uid}` in another is 404. A handler does the rest with `principal_of(request)`: `require_space` for a space that the
body names, and `spaces` to narrow a list.
"""

from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.access import Principal, Role
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.principals import Principals
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.resources import catalog

DISCOVERY = "/.well-known/takoform/v2"
V2_ROOT = "/apis/forms.takoform.com/v2"
TRIGGER_PATH = "/triggers/{space}/{name}"
OPEN = None
Rights = dict[tuple[str, str], Role | None]
"""By method and path, as the route declares it. HEAD goes by GET."""

BEARER_RIGHTS: Rights = {
    ("GET", "/healthz"): OPEN,
    ("GET", "/readyz"): OPEN,
    ("GET", "/metrics"): Role.READ,
    ("GET", DISCOVERY): OPEN,
    ("GET", f"{V2_ROOT}/support"): Role.READ,
    ("GET", f"{V2_ROOT}/resources"): Role.READ,
    ("POST", f"{V2_ROOT}/resources"): Role.WRITE,
    ("GET", f"{V2_ROOT}/resources/{{uid}}"): Role.READ,
    ("PUT", f"{V2_ROOT}/resources/{{uid}}"): Role.WRITE,
    ("DELETE", f"{V2_ROOT}/resources/{{uid}}"): Role.WRITE,
    ("GET", f"{V2_ROOT}/operations/{{id}}"): Role.READ,
    ("PUT", f"{V2_ROOT}/operations/{{id}}/private-inputs"): Role.WRITE,
    ("GET", f"{V2_ROOT}/offerings"): Role.READ,
    ("POST", f"{V2_ROOT}/previews"): Role.READ,
    ("GET", f"{OWN_ROOT}/host"): Role.READ,
    ("GET", f"{OWN_ROOT}/owned"): Role.READ,
    ("GET", f"{OWN_ROOT}/ownership/{{uid}}"): Role.READ,
    ("GET", f"{OWN_ROOT}/program-names"): Role.READ,
    ("PUT", f"{OWN_ROOT}/program-names/{{uid}}"): Role.WRITE,
    ("POST", f"{OWN_ROOT}/validations"): Role.READ,
    ("GET", f"{OWN_ROOT}/workers/{{uid}}/settings"): Role.READ,
    ("PUT", f"{OWN_ROOT}/workers/{{uid}}/settings"): Role.WRITE,
    ("POST", f"{OWN_ROOT}/workers/checks"): Role.READ,
    ("POST", f"{OWN_ROOT}/workers/verifications"): Role.WRITE,
    ("GET", f"{OWN_ROOT}/triggers"): Role.READ,
    ("GET", f"{OWN_ROOT}/status"): Role.READ,
    ("GET", f"{OWN_ROOT}/debts"): Role.READ,
    ("GET", f"{OWN_ROOT}/runs"): Role.READ,
    ("GET", f"{OWN_ROOT}/runs/{{id}}"): Role.READ,
    ("GET", f"{OWN_ROOT}/changes"): Role.READ,
    ("POST", f"{OWN_ROOT}/runs"): Role.OPERATE,
    ("POST", f"{OWN_ROOT}/dismissals"): Role.OPERATE,
    ("POST", f"{OWN_ROOT}/pauses"): Role.OPERATE,
    ("DELETE", f"{OWN_ROOT}/pauses"): Role.OPERATE,
    ("POST", f"{OWN_ROOT}/reports"): OPEN,  # The ticket is its credential.
    ("GET", f"{OWN_ROOT}/tokens"): Role.HOST,
    ("POST", f"{OWN_ROOT}/tokens"): Role.HOST,
    ("DELETE", f"{OWN_ROOT}/tokens/{{name}}"): Role.HOST,
}
"""Routes that take `Authorization: Bearer`, and never a cookie."""

COOKIE_RIGHTS: Rights = {
    ("GET", "/static/{file}"): OPEN,
    ("GET", "/sign-in"): OPEN,
    ("POST", "/sign-in"): OPEN,
    ("POST", "/sign-out"): OPEN,  # The cookie says which session ends.
    ("GET", "/"): Role.READ,
    ("GET", "/timeline"): Role.READ,
    ("GET", TRIGGER_PATH): Role.READ,
    ("GET", f"{TRIGGER_PATH}/run"): Role.OPERATE,
    ("POST", f"{TRIGGER_PATH}/run"): Role.OPERATE,
    ("GET", f"{TRIGGER_PATH}/pause"): Role.OPERATE,
    ("POST", f"{TRIGGER_PATH}/pause"): Role.OPERATE,
    ("GET", f"{TRIGGER_PATH}/resume"): Role.OPERATE,
    ("POST", f"{TRIGGER_PATH}/resume"): Role.OPERATE,
    ("GET", f"{TRIGGER_PATH}/dismiss"): Role.OPERATE,
    ("POST", f"{TRIGGER_PATH}/dismiss"): Role.OPERATE,
    ("GET", "/problem/run"): Role.OPERATE,
    ("POST", "/problem/run"): Role.OPERATE,
    ("GET", "/problem/dismiss"): Role.OPERATE,
    ("POST", "/problem/dismiss"): Role.OPERATE,
}
"""Routes for a browser. They take the session's cookie, and never a bearer token."""

SignedIn = Callable[[web.Request], Awaitable[Principal]]
"""Returns who is signed in. If nobody is, it raises an ApiError or a redirect."""

_PRINCIPAL = web.RequestKey("principal", Principal)


def principal_of(request: web.Request) -> Principal:
    """Return who sent a request. An open route has nobody."""
    return request[_PRINCIPAL]


def is_for_a_browser(request: web.Request) -> bool:
    return _route_of(request) in COOKIE_RIGHTS


def enforce_rights(database: Database, principals: Principals, signed_in: SignedIn) -> Middleware:
    async def bearer(request: web.Request) -> Principal:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (principal := await principals.by_token(token.strip())):
            return principal
        raise ApiError("unauthenticated", "Send a token of this host's: Authorization: Bearer TOKEN.")

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        route = _route_of(request)
        if route is None:  # The handler answers 404 or 405.
            if not any(path == request.path and role is OPEN for (_, path), role in BEARER_RIGHTS.items()):
                await bearer(request)
            return await handler(request)
        rights, identify = (COOKIE_RIGHTS, signed_in) if route in COOKIE_RIGHTS else (BEARER_RIGHTS, bearer)
        if route not in rights:
            raise ApiError("forbidden", "This route states no right, so nobody may use it.")
        if (role := rights[route]) is not OPEN:
            principal = request[_PRINCIPAL] = await identify(request)
            principal.require(role)
            await _keep_to_spaces(request, principal, database)
        return await handler(request)

    return middleware


def _route_of(request: web.Request) -> tuple[str, str] | None:
    resource = request.match_info.route.resource
    return None if resource is None else ("GET" if request.method == "HEAD" else request.method, resource.canonical)


async def _keep_to_spaces(request: web.Request, principal: Principal, database: Database) -> None:
    if principal.spaces is None:
        return
    for space in filter(None, [*request.query.getall("space", []), request.match_info.get("space")]):
        principal.require_space(space)
    if "uid" in request.match_info:  # A uid never changes its space, so this need not be in the handler's transaction.
        await database.read(catalog.refuse_if_hidden, requests.path_id(request, "uid"), principal.spaces)
