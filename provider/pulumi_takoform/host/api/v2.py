"""The routes of Takoform's Host API v2."""

import json
import logging
import re
import uuid
from typing import Any

from aiohttp import web

from pulumi_takoform.digests import digest
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.form.ownership import (
    ADOPT_HEADER,
    CATCH_UP_HEADER,
    PAUSED_HEADER,
    REPLACES_HEADER,
    SUCCESSOR_HEADER,
)
from pulumi_takoform.form.setting_rules import MAX_CATCH_UP, MIN_CATCH_UP
from pulumi_takoform.form.specs import FORMS_DOCUMENTATION, Closed, Identifier
from pulumi_takoform.host.errors import ApiError, invalid_request
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import DISCOVERY, V2_ROOT, principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.resources import catalog, operations
from pulumi_takoform.host.store.resources.changes import SPECS, Changes, NewResource
from pulumi_takoform.host.store.resources.operations import REPLAY_WINDOW_SECONDS, ChangeRequest

log = logging.getLogger(__name__)

_KEY = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{15,127}")
_FORM_URL = re.compile(r"https://([^/@?#\s:\[\]]+|\[[0-9A-Fa-f:.]+\])(:[0-9]*)?(/[^?#\s]*)?", re.ASCII)


class _Update(Closed):
    spec: dict[str, Any]


class _Create(_Update):
    form: str
    space: Identifier
    name: Identifier


class V2Routes:
    def __init__(self, database: Database, changes: Changes, public_url: str | None) -> None:
        self._database = database
        self._changes = changes
        self._public_url = public_url

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(DISCOVERY, self._discovery),
            web.get(f"{V2_ROOT}/support", self._support),
            web.get(f"{V2_ROOT}/resources", self._list),
            web.post(f"{V2_ROOT}/resources", self._create),
            web.get(f"{V2_ROOT}/resources/{{uid}}", self._read),
            web.put(f"{V2_ROOT}/resources/{{uid}}", self._update),
            web.delete(f"{V2_ROOT}/resources/{{uid}}", self._delete),
            web.get(f"{V2_ROOT}/operations/{{id}}", self._operation),
            web.get(f"{V2_ROOT}/offerings", self._unavailable),
            web.post(f"{V2_ROOT}/previews", self._unavailable),
            web.put(f"{V2_ROOT}/operations/{{id}}/private-inputs", self._unavailable),
        ]

    def _base_url(self, request: web.Request) -> str:
        return (self._public_url or f"{request.scheme}://{request.host}") + V2_ROOT

    async def _discovery(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        limits = {"maxRequestBytes": requests.MAX_REQUEST_BYTES, "maxPageSize": requests.MAX_PAGE_SIZE}
        return web.json_response(
            {
                "api": "forms.takoform.com/v2",
                "baseUrl": self._base_url(request),
                "documentation": FORMS_DOCUMENTATION,
                "authentication": {"schemes": ["Bearer"], "documentation": FORMS_DOCUMENTATION},
                "capabilities": {"offerings": False, "previews": False, "privateInputs": False},
                "limits": limits | {"replayWindowSeconds": REPLAY_WINDOW_SECONDS},
            }
        )

    async def _support(self, request: web.Request) -> web.Response:
        form = _form_url(requests.query_of(request, "form").get("form", ""))
        verbs = ["create", "read", "update", "delete"] if form in SPECS else []
        return web.json_response({"form": form, "supported": bool(verbs), "operations": verbs, "privateInputs": False})

    async def _unavailable(self, request: web.Request) -> web.Response:
        raise ApiError("capability_unavailable", "This host has no offerings, previews or private inputs.")

    async def _list(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, "space", "name", "form", "limit", "cursor")
        filters: dict[str, str] = {name: query[name] for name in ("space", "name", "form") if name in query}
        if "form" in filters:
            _form_url(filters["form"])
        limit, binding = requests.page_size(query), _fingerprint(filters)[:16]
        after, _, bound_to = query.get("cursor", f".{binding}").partition(".")
        if bound_to != binding:
            raise invalid_request("The cursor is not from a list with these filters.")
        which = (principal_of(request).spaces, filters, after, limit + 1)
        items = await self._database.read(catalog.page, *which)
        return requests.page_of(items, limit, lambda last: f"{last['uid']}.{binding}")

    async def _read(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        uid = requests.path_id(request, "uid")
        return web.json_response(await self._database.read(catalog.get, uid))

    async def _operation(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        found = await self._database.read(operations.get, principal_of(request), requests.path_id(request, "id"))
        return web.json_response(found)

    async def _create(self, request: web.Request) -> web.Response:
        body = await _change_body(request)
        wanted = requests.parse(_Create, body)
        principal_of(request).require_space(wanted.space)
        new = NewResource(_form_url(wanted.form), wanted.space, wanted.name, wanted.spec)
        if (old_uid := request.headers.get(REPLACES_HEADER)) is None:
            change = _change_request(request, "create", uuid.uuid4().hex, 0, body)
            return self._finished(request, await self._database.write(self._changes.create, change, new))
        if not re.fullmatch(IDENTIFIER_PATTERN, old_uid):
            raise invalid_request(f"{REPLACES_HEADER} must be a trigger's uid.")
        old = (old_uid, _expected_generation(request))
        change = _change_request(request, "create", uuid.uuid4().hex, 0, [body, *old])
        return self._finished(request, await self._database.write(self._changes.swap, change, new, *old))

    async def _update(self, request: web.Request) -> web.Response:
        body = await _change_body(request)
        spec = requests.parse(_Update, body).spec
        change = _change_request(
            request, "update", requests.path_id(request, "uid"), _expected_generation(request), body
        )
        return self._finished(request, await self._database.write(self._changes.update, change, spec))

    async def _delete(self, request: web.Request) -> web.Response:
        if request.can_read_body:
            raise invalid_request("A delete has no body.")
        change = _change_request(
            request, "delete", requests.path_id(request, "uid"), _expected_generation(request), None
        )
        return self._finished(request, await self._database.write(self._changes.delete, change))

    def _finished(self, request: web.Request, operation: dict[str, Any]) -> web.Response:
        fields = {"action": operation["action"], "uid": operation["resourceUid"], "generation": operation["generation"]}
        log.info("change accepted", extra={"fields": fields | {"by": principal_of(request).name}})
        location = f"{self._base_url(request)}/operations/{operation['id']}"
        return web.json_response(operation, headers={"Location": location})


async def _change_body(request: web.Request) -> Any:
    body = await requests.json_body(request)
    if isinstance(body, dict) and "privateInputs" in body:
        raise ApiError("capability_required", "This host takes no private inputs.")
    return body


def _form_url(form: str) -> str:
    if not (form.isascii() and _FORM_URL.fullmatch(form)):
        raise invalid_request("form must be an absolute HTTPS URL, with no credentials, query or fragment.")
    return form


def _expected_generation(request: web.Request) -> int:
    header = "Takoform-Expected-Generation"
    if header not in request.headers:
        raise ApiError("expected_generation_required", f"Send the resource's generation in {header}.")
    return requests.whole_number(request.headers[header], header, 0, requests.MAX_INTEGER - 1)


def _change_request(request: web.Request, action: str, uid: str, expected: int, body: Any) -> ChangeRequest:
    requests.query_of(request)
    key = request.headers.get("Idempotency-Key", "")
    if not _KEY.fullmatch(key):
        raise invalid_request(f"A change needs an Idempotency-Key that matches {_KEY.pattern}, such as a UUID.")
    owner, adopts = requests.owner_named_by(request), request.headers.get(ADOPT_HEADER) == "true"
    asked = [request.method, request.path, expected, body, *([owner.id, adopts] if owner else [])]
    if (paused := request.headers.get(PAUSED_HEADER)) not in (None, "true", "false"):
        raise invalid_request(f"{PAUSED_HEADER} must be true or false.")
    catch_up = _catch_up(request.headers.get(CATCH_UP_HEADER))
    asked += [value for value in (paused, catch_up) if value is not None]
    principal = principal_of(request)
    return ChangeRequest(
        idempotency_key=operations.key_prefix(principal) + key,
        fingerprint=_fingerprint(asked),
        action=action,
        resource_uid=uid,
        generation=expected + 1,
        owner=owner,
        adopts=adopts and action == "update",
        paused=None if paused is None else paused == "true",
        catch_up=catch_up,
        awaits_successor=request.headers.get(SUCCESSOR_HEADER) == "true",
        spaces=principal.spaces,
        asked_by=principal.name,
    )


def _catch_up(header: str | None) -> int | None:
    if header is None:
        return None
    return 0 if header == "0" else requests.whole_number(header, CATCH_UP_HEADER, MIN_CATCH_UP, MAX_CATCH_UP)


def _fingerprint(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True))
