"""The routes for a worker's settings, and the one that asks its service whether a receiver is there."""

import asyncio
import logging
from dataclasses import replace
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field

from pulumi_takoform.form.addresses import check_endpoint_url, check_worker_url
from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.call_settings import MAX_RETRY_FOR, check_retry_statuses
from pulumi_takoform.form.endpoint import check_body, check_route
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import ENDPOINT_FORM, WORKER_FORM, AnyWorkerSpec, Closed, WorkerSpec
from pulumi_takoform.host.errors import StartError, invalid_spec
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.caller import Caller
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.keys import NO_KEY
from pulumi_takoform.host.store.resources import worker_settings
from pulumi_takoform.host.store.resources.changes import Changes
from pulumi_takoform.host.store.resources.worker_settings import NewSettings
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.text import quote

log = logging.getLogger(__name__)
_VERIFY_SECONDS = 15
_MAX_SETTINGS_BYTES = 256 * 1024  # JSON's escapes can make a body six times as long.


class _Settings(Closed):
    urls: Annotated[list[str], Field(max_length=16)]
    token: Any = None
    headers: Any = Field(default_factory=dict)
    query: str | None = None
    body: Any = None
    retry_statuses: Any = None
    retry_for: Annotated[int, Field(ge=0, le=MAX_RETRY_FOR)] = 0


class _Proposal(Closed):
    form: str = WORKER_FORM
    spec: dict[str, Any]
    settings: _Settings


class WorkerRoutes:
    def __init__(self, database: Database, changes: Changes, allow_list: AllowList, caller: Caller) -> None:
        self._database = database
        self._changes = changes
        self._allow_list = allow_list
        self._caller = caller

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/workers/{{uid}}/settings", self._read),
            web.put(f"{OWN_ROOT}/workers/{{uid}}/settings", self._put),
            web.post(f"{OWN_ROOT}/workers/checks", self._check),
            web.post(f"{OWN_ROOT}/workers/verifications", self._verify),
        ]

    async def _read(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        return web.json_response(await self._database.read(worker_settings.show, requests.path_id(request, "uid")))

    async def _put(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        uid = requests.path_id(request, "uid")
        given = requests.parse(_Settings, await requests.json_body(request, most_bytes=_MAX_SETTINGS_BYTES))
        settings = self._valid(await self._database.read(worker_settings.form_of, uid), given)
        owner = requests.owner_named_by(request)
        try:
            revision = await self._database.write(worker_settings.put, uid, owner, settings, principal_of(request).name)
        except StartError as error:
            raise invalid_spec(f"{error} Mend that, or set TAKOFORM_SECRET_KEY.") from None
        log.info("settings stored", extra={"fields": {"uid": uid}})
        return web.json_response({"revision": revision})

    async def _check(self, request: web.Request) -> web.Response:
        await self._proposal(request)
        return web.json_response({})

    async def _verify(self, request: web.Request) -> web.Response:
        spec, settings = await self._proposal(request, "The host cannot verify the worker: ")
        if not isinstance(spec, WorkerSpec):
            raise invalid_spec("Only an HttpWorker can be verified: any request to an endpoint may run its job.")

        async def problem_of(url: str) -> str | None:
            if settings.secrets and url not in settings.urls:
                return "the token and headers are not given for it."
            return await self._caller.readiness_problem(CallTarget(url, _VERIFY_SECONDS, settings.secrets))

        urls = list(dict.fromkeys(version.url for version in spec.versions))
        found = zip(urls, await asyncio.gather(*map(problem_of, urls)), strict=True)
        if problems := [f"The host cannot verify {quote(url)}: {problem}" for url, problem in found if problem]:
            raise invalid_spec(" ".join(problems))
        return web.json_response({})

    async def _proposal(self, request: web.Request, prefix: str = "") -> tuple[AnyWorkerSpec, NewSettings]:
        requests.query_of(request)
        proposed = requests.parse(_Proposal, await requests.json_body(request, most_bytes=_MAX_SETTINGS_BYTES))
        spec = self._changes.valid_spec(proposed.form, proposed.spec)
        if not isinstance(spec, AnyWorkerSpec):
            raise invalid_spec("form: only a worker has settings.")
        return spec, self._valid(proposed.form, proposed.settings, prefix)

    def _valid(self, form: str, settings: _Settings, prefix: str = "") -> NewSettings:
        try:
            secrets = _checked_secrets(settings, for_endpoint=form == ENDPOINT_FORM)
            for url in map(check_route if form == ENDPOINT_FORM else check_worker_url, settings.urls):
                if secrets.query:
                    check_endpoint_url(f"{url}?{secrets.query}")
                if problem := self._allow_list.url_problem(url, with_secrets=bool(secrets)):
                    raise ValueError(f"url {quote(url)}: {problem}")
            if secrets and not self._database.keys.can_seal:
                raise ValueError(NO_KEY)
            statuses = None if settings.retry_statuses is None else check_retry_statuses(settings.retry_statuses)
            return NewSettings(settings.urls, secrets, statuses, settings.retry_for)
        except ValueError as error:
            raise invalid_spec(f"{prefix}{error}") from None


def _checked_secrets(settings: _Settings, *, for_endpoint: bool) -> CallSecrets:
    if not for_endpoint and (settings.query is not None or settings.body is not None):
        raise ValueError("Only an HttpEndpoint has a query or a body.")
    secrets = CallSecrets.checked(settings.token, settings.headers, for_endpoint=for_endpoint)
    return replace(secrets, query=settings.query, body=None if settings.body is None else check_body(settings.body))
