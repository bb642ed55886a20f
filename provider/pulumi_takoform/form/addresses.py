"""Which URLs and addresses a worker may have."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from pulumi_takoform.text import quote

Address = IPv4Address | IPv6Address
MAX_URL_LENGTH = 2048

_NAT64 = ip_network("64:ff9b::/96")
_AWS_METADATA = ip_network("fd00:ec2::/32")  # Not link-local, but it serves what 169.254.169.254 does.
_HOST_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_ENDS_IN_A_NUMBER = re.compile(r"(^|\.)(\d+|0x[0-9a-f]*)\.?$")
"""Resolvers read such a host as an IPv4 address in an unusual notation, such as 2130706433 or 0x7f.1."""


def literal_address(host: str) -> Address | None:
    """Parse `host` as an IP address, or return None if it is a name. IPv4 wrapped in IPv6 is unwrapped."""
    try:
        address = ip_address(host)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address
    return address


def is_link_local(address: Address) -> bool:
    """Whether the address is link-local or AWS's IPv6 metadata address. No worker may have either."""
    return address.is_link_local or address in _AWS_METADATA


def is_private_route(url: str) -> bool:
    """Whether a request to `url` is hidden from the network, by TLS or by staying on this machine."""
    parts = urlsplit(url)
    address = literal_address(parts.hostname or "")
    return parts.scheme == "https" or (address.is_loopback if address else parts.hostname == "localhost")


def service_of(url: str) -> str:
    """Return the origin of a worker's URL, in lower case and without a default port."""
    parts = urlsplit(url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    is_default = parts.port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{host}" if is_default else f"{parts.scheme}://{host}:{parts.port}"


def check_worker_url(url: str) -> str:
    """Return `url` if an HttpWorker may have it. Otherwise raise ValueError."""
    return _checked(url, _url_problem(url) or _base_url_problem(url))


def check_endpoint_url(url: str) -> str:
    """Return `url` if an HttpEndpoint may have it, with its query if it has one. Otherwise raise ValueError."""
    return _checked(url, endpoint_url_problem(url))


def endpoint_url_problem(url: str) -> str | None:
    """Say why a URL cannot be called as it is. The words quote no part of it."""
    return _url_problem(url) or ("it must have no fragment, which is never sent" if "#" in url else None)


def _checked(url: str, problem: str | None) -> str:
    if problem:
        # A URL with any of these characters may hold a credential, so the error does not quote it.
        shown = "" if re.search("[@?#]", url) else f" {quote(url)}"
        raise ValueError(f"url{shown}: {problem}.")
    return url


def _base_url_problem(url: str) -> str | None:
    if "?" in url or "#" in url:
        return (
            "it must have no query or fragment, because the trigger's path is added to its end (to call a route as "
            "it is, use an HttpEndpoint)"
        )
    if "/.well-known/cyclic-trigger" in urlsplit(url).path:
        return "give the service's base URL, because the host adds /.well-known/cyclic-trigger/go itself"
    return None


def _url_problem(url: str) -> str | None:
    if len(url) > MAX_URL_LENGTH:
        return f"it is longer than {MAX_URL_LENGTH} characters"
    if not re.fullmatch(r"[!-\[\]-~]*", url):  # Printable ASCII, except the space and the backslash.
        return "it must be ASCII, with no white space or backslash (percent-encode a path, and use a host's xn-- form)"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return "its host or port is malformed"
    if parts.scheme not in ("http", "https") or not host:
        return 'it must start with http:// or https:// and a host, as in "https://api.example"'
    if "@" in parts.netloc:
        return "it must have no credentials in it, because a url is no secret (give the worker a token or headers)"
    if "[" in parts.netloc and not re.fullmatch(r"\[[^\[\]]+\](:[0-9]*)?", parts.netloc):
        return "its host or port is malformed"
    if port == 0:
        return "port 0 cannot be called"
    if address := literal_address(host):
        return "a link-local address cannot be a worker" if is_link_local(address) else None
    if not _HOST_NAME.fullmatch(host) or _ENDS_IN_A_NUMBER.search(host):
        return "its host must be a DNS name, or an IP address in the usual notation"
    return None
