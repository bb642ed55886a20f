"""What all the page's routes share: no form from another origin, and errors that a person can read."""

from aiohttp import web
from aiohttp.typedefs import Handler

from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.http.rights import is_for_a_browser
from pulumi_takoform.host.store.db.database import OUTAGES
from pulumi_takoform.host.store.db.engines import is_lock_timeout
from pulumi_takoform.host.web.forms import refuse_another_origin
from pulumi_takoform.host.web.rendering import redirect, render

_REFUSALS = {
    "invalid_request": (400, "That cannot be done"),
    "forbidden": (403, "Not allowed"),
    "not_found": (404, "Not found"),
    "temporarily_unavailable": (503, "Try again in a moment"),
}


@web.middleware
async def refuse_in_html(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.match_info.route.resource is None and "text/html" in request.headers.get("Accept", ""):
        return _refusal("not_found", "There is no such page.")
    if not is_for_a_browser(request):
        return await handler(request)
    try:
        if request.method == "POST":
            refuse_another_origin(request)
        return await handler(request)
    except web.HTTPSeeOther as elsewhere:
        return redirect(str(elsewhere.location))
    except ApiError as error:
        return _refusal(error.code, str(error), request.raw_path if request.method == "GET" else "/")
    except OUTAGES as error:  # A form is posted to the address that shows it, so that is the way back.
        return _refusal("temporarily_unavailable", _of_outage(request, error), request.raw_path)


def _of_outage(request: web.Request, error: Exception) -> str:
    if request.method != "POST":
        return "The host cannot reach its database."
    if is_lock_timeout(error):
        return "The host's database is locked, so nothing was done."
    return "The host cannot reach its database, so this was probably not done. Look before you try again."


def _refusal(code: str, detail: str, back: str = "/") -> web.Response:
    status, heading = _REFUSALS.get(code, _REFUSALS["invalid_request"])
    response = render("refusal.html", status, heading=heading, detail=detail, code=code, back=back)
    if status < 500:  # So that a page which is refreshing itself can tell this from a proxy's error.
        response.headers["Takoform-Cron-Refused"] = code
    return response
