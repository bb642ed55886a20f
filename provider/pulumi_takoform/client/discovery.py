"""Find the newest Host API on which a host supports the trigger."""

from pulumi_takoform.client import v1_api, v2_api
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.settings import APIS
from pulumi_takoform.client.transport import Reply, Transport
from pulumi_takoform.client.v1 import V1Host
from pulumi_takoform.client.v2 import WORKER_FORM_OF, V2Host
from pulumi_takoform.text import quote_all


def discover(transport: Transport, prefer: str | None = None) -> V2Host | V1Host:
    """With `prefer`, the API that a resource was made through comes first, because another may not show it."""
    offers = []
    for api in sorted(APIS, key=lambda api: api != prefer):
        url = f"{transport.endpoint}/.well-known/takoform/{api}"
        # Discovery in v2 is open to all, so there a 401 comes from a host or a proxy that guards every path.
        reply = transport.request("GET", url, expect=(200, 401, 403, 404), anonymous=True) if api == "v2" else None
        if reply is None or reply.status in (401, 403):
            reply = transport.request("GET", url, expect=(200, 404))
        if reply.status == 404 or not reply.body.lstrip().startswith(b"{"):  # A web console may answer every path.
            continue
        found = _v2(transport, reply) if api == "v2" else _v1(transport, api, reply)
        if not isinstance(found, str):
            return found
        offers.append(found)
    if offers:
        raise TakoformError(f"{transport.endpoint} does not support WorkerCronTrigger. It offers {'; '.join(offers)}.")
    raise TakoformError(
        f"{transport.endpoint} is not a Takoform host: it has no discovery document under /.well-known/takoform/ "
        f"for {', '.join(APIS)}."
    )


def _v2(transport: Transport, reply: Reply) -> V2Host | str:
    wire = v2_api.V2Api(transport, reply.parse(v2_api.Discovery))
    for form in WORKER_FORM_OF:
        if wire.supports(form):
            return V2Host(wire, form)
    return f"Host API v2 with neither of {quote_all(WORKER_FORM_OF)}"


def _v1(transport: Transport, api: str, reply: Reply) -> V1Host | str:
    discovery = reply.parse(v1_api.Discovery)
    if f"forms.takoform.com/{api}" not in discovery.api_versions:
        return quote_all(discovery.api_versions)
    wire = v1_api.V1Api(transport, api, discovery)
    profiles = wire.profiles()
    host = V1Host(wire, profiles)
    served = quote_all(str(profile.form_ref) for profile in profiles)
    return host if host.forms else f"Host API {api} with {served or 'no Forms'}"
