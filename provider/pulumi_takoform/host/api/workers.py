"""The routes for a worker's settings, and the one that asks its service whether a receiver is there."""

import asyncio
import logging

from aiohttp import web

from pulumi_takoform.form.addresses import check_worker_url
from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.form.endpoint import check_route
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.settings_routes import NewRevision, NewSettings, Proposal
from pulumi_takoform.form.specs import ENDPOINT_FORM, AnyWorkerSpec, WorkerSpec
from pulumi_takoform.host.errors import StartError, invalid_spec
from pulumi_takoform.host.firing.auth.authorizer import Authorizer
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.keys import NO_KEY
from pulumi_takoform.host.store.resources import worker_settings
from pulumi_takoform.host.store.resources.changes import Changes
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.text import quote

log = logging.getLogger(__name__)
_VERIFY_SECONDS = 15
_MAX_SETTINGS_BYTES = 256 * 1024  # JSON's escapes can make a body six times as long.
_OLD_DEFAULT_STATUSES = [429, 502, 503, 504]
_OLD_PROVIDER = (
    "Upgrade pulumi-takoform in this Pulumi program. Release 0.3.0 sends 429, 502, 503 and 504 as the statuses of a "
    "retry_for that lists none, and repeating a 504 can do the work twice. Another client that means this list must "
    'also send the key "retries", which may be null.'
)


class WorkerRoutes:
    def __init__(self, database: Database, changes: Changes, allow_list: AllowList, authorizer: Authorizer) -> None:
        self._database = database
        self._changes = changes
        self._allow_list = allow_list
        self._authorizer = authorizer

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/workers/{{uid}}/settings", self._read),
            web.put(f"{OWN_ROOT}/workers/{{uid}}/settings", self._put),
            web.post(f"{OWN_ROOT}/workers/checks", self._check),
            web.post(f"{OWN_ROOT}/workers/verifications", self._verify),
        ]

    async def _read(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        shown = await self._database.read(worker_settings.show, requests.path_id(request, "uid"))
        return web.json_response(shown.model_dump(by_alias=True))

    async def _put(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        uid = requests.path_id(request, "uid")
        given = requests.parse(NewSettings, await requests.json_body(request, most_bytes=_MAX_SETTINGS_BYTES))
        form, space = await self._database.read(worker_settings.form_and_space_of, uid)
        settings = await self._valid(form, space, given)
        owner, asked_by = requests.owner_named_by(request), principal_of(request).name
        try:
            revision = await self._database.write(worker_settings.put, uid, owner, given.urls, settings, asked_by)
        except StartError as error:
            raise invalid_spec(f"{error} Mend that, or set TAKOFORM_SECRET_KEY.") from None
        log.info("settings stored", extra={"fields": {"uid": uid}})
        return web.json_response(NewRevision(revision=revision).model_dump())

    async def _check(self, request: web.Request) -> web.Response:
        await self._valid_worker(await _proposal_in(request))
        return web.json_response({})

    async def _verify(self, request: web.Request) -> web.Response:
        proposal = await _proposal_in(request)
        spec, settings = await self._valid_worker(proposal, "The host cannot verify the worker: ")
        if not isinstance(spec, WorkerSpec):
            raise invalid_spec("Only an HttpWorker can be verified: any request to an endpoint may run its job.")

        async def problem_of(url: str) -> str | None:
            if settings.has_secrets and url not in proposal.settings.urls:
                return "the token and headers are not given for it."
            return await self._authorizer.readiness_problem(CallTarget(url, _VERIFY_SECONDS, settings))

        urls = list(dict.fromkeys(version.url for version in spec.versions))
        found = zip(urls, await asyncio.gather(*map(problem_of, urls)), strict=True)
        if problems := [f"The host cannot verify {quote(url)}: {problem}" for url, problem in found if problem]:
            raise invalid_spec(" ".join(problems))
        return web.json_response({})

    async def _valid_worker(self, proposal: Proposal, prefix: str = "") -> tuple[AnyWorkerSpec, CallSettings]:
        spec = self._changes.valid_spec(proposal.form, proposal.spec)
        if not isinstance(spec, AnyWorkerSpec):
            raise invalid_spec("form: only a worker has settings.")
        return spec, await self._valid(proposal.form, proposal.space, proposal.settings, prefix)

    async def _valid(self, form: str, space: str, given: NewSettings, prefix: str = "") -> CallSettings:
        for_endpoint = form == ENDPOINT_FORM
        try:
            urls = [*map(check_route if for_endpoint else check_worker_url, given.urls)]
            settings = CallSettings.checked(given.values, urls, for_endpoint=for_endpoint)
            for url in urls:
                if problem := self._allow_list.url_problem(url, with_secrets=settings.has_secrets):
                    raise ValueError(f"url {quote(url)}: {problem}")
            if settings.has_secrets and not self._database.keys.can_seal:
                raise ValueError(NO_KEY)
            if settings.auth:
                await self._authorizer.check(settings.auth, space)
        except ValueError as error:
            raise invalid_spec(f"{prefix}{error}") from None
        is_old_client = "retries" not in given.model_fields_set
        if is_old_client and settings.retry_for and settings.retry_statuses == _OLD_DEFAULT_STATUSES:
            raise invalid_spec(_OLD_PROVIDER)
        return settings


async def _proposal_in(request: web.Request) -> Proposal:
    requests.query_of(request)
    proposal = requests.parse(Proposal, await requests.json_body(request, most_bytes=_MAX_SETTINGS_BYTES))
    if proposal.settings.values["auth"] is not None:  # The space decides which Google accounts it may use.
        principal_of(request).require_space(proposal.space)
    return proposal
