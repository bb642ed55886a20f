"""Who asks, and what they may do and see."""

from dataclasses import dataclass
from enum import StrEnum

from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.text import quote, quote_all

HOST_NAME = "host"
"""What the host's own token is called wherever a token's name is shown."""

Spaces = frozenset[str] | None
"""None is every space."""


class Role(StrEnum):
    """Each can do all that those before it can. Only the host's own token has the last."""

    READ = "read"
    OPERATE = "operate"
    WRITE = "write"
    HOST = "host"


@dataclass(frozen=True)
class Principal:
    """The token behind a request."""

    id: str
    """Not a secret. It is the same on every replica, and never comes again after a revocation or a rotation."""
    name: str
    role: Role
    spaces: Spaces

    @property
    def default_space(self) -> str:
        """The space of a command that names none: the token's, if it has only one."""
        return min(self.spaces) if self.spaces and len(self.spaces) == 1 else DEFAULT_SPACE

    def may(self, role: Role) -> bool:
        order = list(Role)
        return order.index(self.role) >= order.index(role)

    def sees(self, space: str) -> bool:
        return self.spaces is None or space in self.spaces

    def require(self, role: Role) -> None:
        if not self.may(role):
            needed = "the token that the host starts with" if role is Role.HOST else f"the role {role}"
            raise ApiError("forbidden", f"The token {quote(self.name)} has the role {self.role}. This needs {needed}.")

    def require_space(self, space: str) -> None:
        """Refuse a request that names a space outside the token's. An empty answer would read as "all deleted"."""
        if not self.sees(space):
            own = quote_all(sorted(self.spaces or ()))
            raise ApiError("forbidden", f"The token {quote(self.name)} is not for space {quote(space)}, only {own}.")
