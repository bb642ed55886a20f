"""Ask the embedded host which one it is, and whether it is new enough for this client."""

from pydantic import Field

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.replies import ReplyModel
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.form.routes import OWN_ROOT, REVISION


class _Identity(ReplyModel):
    id: str = Field(pattern=IDENTIFIER_PATTERN)
    revision: int


def is_current_host(transport: Transport) -> bool:
    """Whether this is an embedded host that is new enough, by one request. If it is not, discovery can say why."""
    reply = transport.request("GET", f"{transport.endpoint}{OWN_ROOT}/host", expect=(200, 400, 401, 403, 404, 405))
    try:
        return reply.status == 200 and reply.parse(_Identity).revision >= REVISION
    except UncertainError:
        return False


def require_current_host(transport: Transport) -> str:
    """Return the host's id. Raises if the host is an older release, so no other code has to allow for one."""
    try:
        identity = transport.request("GET", f"{transport.endpoint}{OWN_ROOT}/host").parse(_Identity)
    except RefusedError as refusal:
        if not refusal.is_not_found:
            raise
        identity = None
    if identity is None or identity.revision < REVISION:
        raise TakoformError(
            f"{transport.endpoint} runs an older release of the embedded host, so nothing was changed. Upgrade "
            "pulumi-takoform there first, and restart `takoform-cron serve`."
        )
    return identity.id
