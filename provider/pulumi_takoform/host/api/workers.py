"""The routes for a worker's settings, and the one that asks its service whether a receiver is there."""

import asyncio
import logging
from typing import Annotated, Any, NamedTuple, cast

from aiohttp import web
from pydantic import Field

from pulumi_takoform.form.addresses import check_worker_url
from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.call_settings import check_retry_statuses
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import WORKER_FORM, Closed, WorkerSpec
from pulumi_takoform.host.errors import StartError, invalid_spec
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.caller import Caller
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.keys import NO_KEY
from pulumi_takoform.host.store.resources import worker_settings
from pulumi_takoform.host.store.resources.changes import Changes
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.text import quote

log = logging.getLogger(__name__)
_VERIFY_SECONDS = 15


class _Settings(Closed):
    urls: Annotated[list[str], Field(max_length=16)]
    token: Any = None
    headers: Any = Field(default_factory=dict)
    retry_statuses: Any = ()


class _Proposal(Closed):
    spec: dict[str, Any]
    settings: _Settings


class _ValidSettings(NamedTuple):
    urls: list[str]
    secrets: CallSecrets
    retry_statuses: list[int]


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
        settings = self._valid(requests.parse(_Settings, await requests.json_body(request)))
        owner = requests.owner_named_by(request)
        try:
            revision = await self._database.write(worker_settings.put, uid, owner, *settings)
        except StartError as error:
            raise invalid_spec(f"{error} Mend that, or set TAKOFORM_SECRET_KEY.") from None
        log.info("settings stored", extra={"fields": {"uid": uid}})
        return web.json_response({"revision": revision})

    async def _check(self, request: web.Request) -> web.Response:
        await self._proposal(request)
        return web.json_response({})

    async def _verify(self, request: web.Request) -> web.Response:
        spec, settings = await self._proposal(request, "The host cannot verify the worker: ")

        async def problem_of(url: str) -> str | None:
            if settings.secrets and url not in settings.urls:
                return "the token and headers are not given for it."
            return await self._caller.readiness_problem(CallTarget(url, _VERIFY_SECONDS, settings.secrets))

        urls = list(dict.fromkeys(version.url for version in spec.versions))
        found = zip(urls, await asyncio.gather(*map(problem_of, urls)), strict=True)
        if problems := [f"The host cannot verify {quote(url)}: {problem}" for url, problem in found if problem]:
            raise invalid_spec(" ".join(problems))
        return web.json_response({})

    async def _proposal(self, request: web.Request, prefix: str = "") -> tuple[WorkerSpec, _ValidSettings]:
        requests.query_of(request)
        proposed = requests.parse(_Proposal, await requests.json_body(request))
        spec = cast(WorkerSpec, self._changes.valid_spec(WORKER_FORM, proposed.spec))
        return spec, self._valid(proposed.settings, prefix)

    def _valid(self, settings: _Settings, prefix: str = "") -> _ValidSettings:
        try:
            secrets = CallSecrets.checked(settings.token, settings.headers)
            for url in map(check_worker_url, settings.urls):
                if problem := self._allow_list.url_problem(url, with_secrets=bool(secrets)):
                    raise ValueError(f"url {quote(url)}: {problem}")
            if secrets and not self._database.keys.can_seal:
                raise ValueError(NO_KEY)
            return _ValidSettings(settings.urls, secrets, check_retry_statuses(settings.retry_statuses))
        except ValueError as error:
            raise invalid_spec(f"{prefix}{error}") from None
