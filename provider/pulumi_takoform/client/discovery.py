"""Find the newest Host API on which a host supports the trigger."""

from typing import TYPE_CHECKING

from pulumi_takoform.client.embedded.identity import require_current_host
from pulumi_takoform.client.embedded.provisioning import EmbeddedRoutes
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.replies import Reply
from pulumi_takoform.client.settings import APIS
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.client.v2 import api as v2_api
from pulumi_takoform.client.v2.host import V2Host
from pulumi_takoform.client.v2.official import FORBIDDEN_ADVICE, OFFICIAL_TRIGGER_FORM
from pulumi_takoform.form.specs import FORMS_DOCUMENTATION
from pulumi_takoform.text import quote, quote_all

if TYPE_CHECKING:
    from pulumi_takoform.client.v1.host import V1Host


class _UnsupportedError(Exception):
    """The host speaks a Host API, but has no trigger on it. The message says what it has."""


def discover(transport: Transport, prefer: str | None = None) -> "V2Host | V1Host":
    """Connect through the newest Host API that has the trigger. Raises if the host is an older embedded one.

    The API `prefer` is tried first, because a resource may show only on the API that it was made through.
    """
    offers = []
    for api in sorted(APIS, key=lambda api: api != prefer):
        if document := _discovery_document(transport, api):
            try:
                return _connect_v2(transport, document) if api == "v2" else _connect_v1(transport, api, document)
            except _UnsupportedError as offer:
                offers.append(str(offer))
    if offers:
        raise TakoformError(f"{transport.endpoint} does not support WorkerCronTrigger. It offers {'; '.join(offers)}.")
    raise TakoformError(
        f"{transport.endpoint} is not a Takoform host: it has no discovery document under /.well-known/takoform/ "
        f"for {', '.join(APIS)}."
    )


def _discovery_document(transport: Transport, api: str) -> Reply | None:
    url = f"{transport.endpoint}/.well-known/takoform/{api}"
    # Discovery in v2 is open to all, so there a 401 comes from a host or a proxy that guards every path.
    reply = transport.request("GET", url, expect=(200, 401, 403, 404), anonymous=True) if api == "v2" else None
    if reply is None or reply.status in (401, 403):
        reply = transport.request("GET", url, expect=(200, 404))
    is_json = reply.body.lstrip().startswith(b"{")  # A web console may answer every path with a page.
    return reply if reply.status == 200 and is_json else None


def _connect_v2(transport: Transport, document: Reply) -> V2Host:
    api = v2_api.V2Api(transport, discovery := document.parse(v2_api.Discovery))
    if discovery.documentation == FORMS_DOCUMENTATION:  # So the embedded host need not be asked what it supports.
        return V2Host(api, EmbeddedRoutes(transport, require_current_host(transport)))
    if api.supports(OFFICIAL_TRIGGER_FORM):
        transport.forbidden_advice = FORBIDDEN_ADVICE
        return V2Host(api, embedded=None)
    raise _UnsupportedError(f"Host API v2 without {quote(OFFICIAL_TRIGGER_FORM)}")


def _connect_v1(transport: Transport, version: str, document: Reply) -> "V1Host":
    from pulumi_takoform.client.v1 import api as v1_api  # Not at the top, since most hosts have v2.
    from pulumi_takoform.client.v1.host import V1Host

    discovery = document.parse(v1_api.Discovery)
    if f"forms.takoform.com/{version}" not in discovery.api_versions:
        raise _UnsupportedError(quote_all(discovery.api_versions))
    api = v1_api.V1Api(transport, version, discovery)
    profiles = api.profiles()
    host = V1Host(api, profiles)
    if not host.forms:
        served = quote_all(str(profile.form_ref) for profile in profiles)
        raise _UnsupportedError(f"Host API {version} with {served or 'no Forms'}")
    return host
