"""Answer each error as an RFC 9457 problem."""

import logging
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from pulumi_takoform.form.ownership import OWNED_BY_ANOTHER
from pulumi_takoform.form.routes import NOT_OWED
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.store.db.database import OUTAGES
from pulumi_takoform.host.store.runs.reports import TICKET_USED

log = logging.getLogger(__name__)
_STATUSES = {
    400: ["invalid_request"],
    401: ["unauthenticated"],
    403: ["forbidden"],
    404: ["not_found", "capability_unavailable"],
    405: ["method_not_allowed"],
    409: [
        "name_conflict",
        "paused_in_program",
        NOT_OWED,
        "generation_conflict",
        "dependency_conflict",
        "idempotency_conflict",
        OWNED_BY_ANOTHER,
        TICKET_USED,
    ],
    413: ["request_too_large"],
    415: ["unsupported_media_type"],
    422: ["invalid_spec", "unsupported_form", "capability_required"],
    428: ["expected_generation_required"],
    500: ["internal_error"],
    503: ["temporarily_unavailable"],
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


@web.middleware
async def answer_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    response: web.StreamResponse
    try:
        response = await handler(request)
    except ApiError as error:
        response = _problem(error.code, str(error))
    except web.HTTPMethodNotAllowed as error:
        response = _problem("method_not_allowed", "This route does not take that method.")
        response.headers["Allow"] = error.headers["Allow"]
    except web.HTTPNotFound:
        response = _problem("not_found", "There is no such route.")
    except OUTAGES:
        response = _problem("temporarily_unavailable", "The host cannot reach its database.")
    except Exception:
        log.exception("request failed", extra={"fields": {"method": request.method, "path": request.path}})
        response = _problem("internal_error", "See the host's log.")
    response.headers["Cache-Control"] = "no-store"
    return response


def _problem(code: str, detail: str) -> web.Response:
    status = _STATUS_OF[code]
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return web.json_response(body, status=status, content_type="application/problem+json", headers=_HEADERS.get(status))
