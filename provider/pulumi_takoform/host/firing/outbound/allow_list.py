"""Which addresses the host may call."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import urlsplit

from pulumi_takoform.form.addresses import is_link_local, is_private_route, literal_address
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.text import quote

_NOT_ALLOWED = "it is not on this host's allow-list (--allow)."


class AllowList:
    """Allows the names and networks of `--allow`, or all if there are none, but never a link-local address."""

    def __init__(self, allow: Iterable[str] = ()) -> None:
        self._networks: list[IPv4Network | IPv6Network] = []
        self._names: list[str] = []
        for entry in allow:
            try:
                self._networks.append(ip_network(entry, strict=False))
            except ValueError:
                if not re.fullmatch(r"(\*\.)?([\w-]+\.)*[a-z][\w-]*\.?", entry, re.ASCII | re.IGNORECASE):
                    raise StartError(
                        f"--allow {quote(entry)}: give a network (10.0.0.0/8), a host name, or *.domain."
                    ) from None
                self._names.append(entry.lower().rstrip("."))

    def address_problem(self, host: str, resolved: str) -> str | None:
        """Say why `host`, which resolves to the address `resolved`, may not be called."""
        address = literal_address(resolved)
        if address is None or is_link_local(address):
            return f"it resolves to {quote(resolved)}, and a link-local address is never called."
        if self._takes_name(host) or any(address in network for network in self._networks):
            return None
        return _NOT_ALLOWED

    def url_problem(self, url: str, *, with_secrets: bool = False) -> str | None:
        """Say why a URL may not be called, as far as shows before its name is resolved."""
        if with_secrets and not self._restricted and not is_private_route(url):
            return (
                "a token, headers, a query or a body go over plain HTTP only to loopback, or to what --allow names. "
                "Use https://."
            )
        host = urlsplit(url).hostname or ""
        if literal_address(host):
            return self.address_problem("", host)
        return None if self._networks or self._takes_name(host) else _NOT_ALLOWED

    @property
    def _restricted(self) -> bool:
        return bool(self._names or self._networks)

    def _takes_name(self, host: str) -> bool:
        return not self._restricted or any(fnmatchcase(host.lower().rstrip("."), name) for name in self._names)
