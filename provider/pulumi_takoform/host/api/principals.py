"""Find out whose a token is."""

import hashlib
import hmac

from pulumi_takoform.host.access import HOST_NAME, Principal, Role
from pulumi_takoform.host.store import tokens
from pulumi_takoform.host.store.database import Database


class Principals:
    """Nothing is cached, so a revocation holds at once on every replica. The host's own token needs no database."""

    def __init__(self, database: Database, host_token: str) -> None:
        self._database = database
        self._host_token = host_token.encode()
        # A slow hash, because the id may be stored, and a person may have chosen the token.
        digest = hashlib.scrypt(self._host_token, salt=b"takoform-cron principal", n=2**14, r=8, p=1, dklen=16)
        self._host = Principal(f"host-{digest.hex()}", HOST_NAME, Role.HOST, None)

    async def by_token(self, token: str) -> Principal | None:
        if hmac.compare_digest(token.encode(errors="replace"), self._host_token):
            return self._host
        return await self._database.read(tokens.by_token, token) if token.startswith(tokens.PREFIX) else None

    async def by_id(self, principal_id: str) -> Principal | None:
        """None once that token is revoked or, if it was the host's own, once the host has another."""
        return self._host if principal_id == self._host.id else await self._database.read(tokens.by_id, principal_id)
