"""The protocol's one request and two replies."""

import json

PATH = "/.well-known/cyclic-trigger/go"
MAX_BODY_BYTES = 1024
OK = b"{}"
NOT_FOUND = b'{"fault": "Not found."}'
_MAX_FAULT_LENGTH = 4000  # Even as \u escapes, this stays under the 64 KiB that a caller reads.


def fault(text: str) -> bytes:
    return json.dumps({"fault": text[:_MAX_FAULT_LENGTH]}).encode()


def refusal(method: str, body: bytes) -> bytes | None:
    """The reply to a request that must run nothing, or None for a proper trigger."""
    if method != "POST":
        return fault("A trigger is a POST.")
    if len(body) > MAX_BODY_BYTES:
        return fault(f"The body is over {MAX_BODY_BYTES} bytes. It must be an empty JSON object: {{}}")
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        return fault("The body is not JSON. It must be an empty JSON object: {}")
    return None if payload == {} else fault("A trigger takes no payload. The body must be an empty JSON object: {}")


def headers(reply: bytes) -> list[tuple[str, str]]:
    return [("content-type", "application/json"), ("content-length", str(len(reply))), ("cache-control", "no-store")]
