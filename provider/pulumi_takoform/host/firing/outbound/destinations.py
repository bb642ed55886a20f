"""Where a URL leads, and which of its addresses may be called."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from pulumi_takoform.form.addresses import literal_address
from pulumi_takoform.host.firing.outbound import errors
from pulumi_takoform.host.firing.outbound.allow_list import AllowList


class Destination:
    def __init__(self, allow_list: AllowList, url: str, has_secrets: bool) -> None:
        """Raises RequestError if the URL may not be called, whatever its name resolves to."""
        try:
            parts, problem = urlsplit(url), allow_list.url_problem(url, with_secrets=has_secrets)
            self.is_tls = parts.scheme == "https"
            self.host, self.port = parts.hostname or "", parts.port or (443 if self.is_tls else 80)
        except ValueError:
            problem = errors.MALFORMED
        if problem:
            raise errors.not_called(problem)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.target = "/" + url[len(self.origin) :].removeprefix("/")
        """The path and the query."""
        self.is_name = literal_address(self.host) is None
        self.trust_store = 0
        """The index of the store that last trusted its certificate."""
        self._allow_list = allow_list
        self._resolved: Sequence[str] = ()
        self._allowed: Sequence[str] = ()

    def allows(self, address: str) -> bool:
        return self._allow_list.address_problem(self.host if self.is_name else "", address) is None

    def allowed_among(self, resolved: Sequence[str]) -> Sequence[str]:
        """Return the addresses that may be called, as libcurl writes them. Raises RequestError if none may."""
        if resolved is not self._resolved:
            self._resolved = resolved
            self._allowed = [f"[{found}]" if ":" in found else found for found in resolved if self.allows(found)]
        if not self._allowed:
            raise errors.not_called(str(self._allow_list.address_problem(self.host, resolved[0])))
        return self._allowed
