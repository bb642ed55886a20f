"""Find out whose a token is."""

import hmac

from pulumi_takoform.digests import slow_digest
from pulumi_takoform.host.access import HOST_NAME, Principal, Role
from pulumi_takoform.host.store.access import tokens
from pulumi_takoform.host.store.db.database import Database


class Principals:
    """Nothing is cached, so a revocation holds at once on every replica. The host's own token needs no database."""

    def __init__(self, database: Database, host_token: str) -> None:
        self._database = database
        self._host_token = host_token.encode()
        host_id = f"host-{slow_digest(self._host_token, b'takoform-cron principal')}"  # Sessions store this id.
        self._host = Principal(host_id, HOST_NAME, Role.HOST, None)

    async def by_token(self, token: str) -> Principal | None:
        if hmac.compare_digest(token.encode(errors="replace"), self._host_token):
            return self._host
        return await self._database.read(tokens.by_token, token) if token.startswith(tokens.PREFIX) else None

    async def by_id(self, principal_id: str) -> Principal | None:
        """Return the token behind a session. None once it is revoked or, if it was the host's own, replaced."""
        return self._host if principal_id == self._host.id else await self._database.read(tokens.by_id, principal_id)
