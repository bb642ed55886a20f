"""Cut a call's secrets out of a reply that echoes them."""

import base64
import html
import json
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from urllib.parse import quote, unquote, unquote_plus

CUT = "[secret]"
_PIECE_LENGTH = 8
_SHORTEST_FIELD = 4  # Or "page=1" would cut each 1 out of the host's own words.
_LONGEST_SCANNED = 2000  # Characters of spellings. Past this, a set of their pieces is quicker to search.
_PARAMETER_VALUE = re.compile(r'=\s*(?:"([^"]*)"|([^\s;,]+))')


class CallSecrets:
    """The texts that must not be repeated from what a service says."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = set(filter(None, texts))

    def cut_from(self, text: str) -> str:
        """Replace each echo of a secret in `text` with "[secret]".

        An echo is often escaped or truncated, so any 8 consecutive characters of a secret count: as it is, escaped
        for JSON, a URL or HTML, or in base64. A secret shorter than that counts only as a whole word.
        """
        return _cut_spans(text, _find_echoes(text, self._spellings)) if self._texts and text else text

    @cached_property
    def _spellings(self) -> set[str]:
        return {spelling for text in self._texts for spelling in _spellings(text)}


def text_and_fields(text: str) -> list[str]:
    """List a query or a body, and each value that a service reads from it."""
    return [text, *_fields(text)]


def header_and_parts(value: str) -> list[str]:
    return [value, *_header_parts(value)]


def values_of_headers(headers: Mapping[str, str]) -> list[str]:
    """List the headers' values and their parts. The body's media type is no secret."""
    values = (value for name, value in headers.items() if name.lower() != "content-type")
    return [text for value in values for text in header_and_parts(value)]


def _header_parts(value: str) -> list[str]:
    """List what a service reads from a header: the credentials after a scheme, what they encode, and cookies."""
    credentials = value.rpartition(" ")[2]
    parts = [credentials, *(quoted or bare for quoted, bare in _PARAMETER_VALUE.findall(value))]
    passwords = []
    for decoded in _decode_base64(credentials):
        user, _, password = decoded.partition(":")
        parts += [decoded, user]  # Many services take a key as the user's name.
        if value.lower().startswith("basic "):  # It is a secret, however short.
            passwords.append(password)
        else:
            parts.append(password)
    parts = [part for part in parts if len(part) >= _SHORTEST_FIELD] + passwords
    return [*parts, *map(unquote, parts)]


def _decode_base64(text: str) -> Iterator[str]:
    """Yield the text that `text` encodes, if any. Servers read Basic credentials as UTF-8 or as Latin-1."""
    padded = text + "=" * (-len(text) % 4)
    for encoding in ("utf-8", "latin-1"):
        with suppress(ValueError):
            yield base64.b64decode(padded, validate=True).decode(encoding)


def _fields(text: str) -> list[str]:
    """List the values in a query, a form or a JSON document, decoded as the service would echo them."""
    try:
        values = _json_values(json.loads(text))
    except (ValueError, RecursionError):
        values = [unquote_plus(pair.partition("=")[2] or pair) for pair in text.split("&")]
    return [value for value in values if len(value) >= _SHORTEST_FIELD]


def _json_values(document: object) -> list[str]:
    if isinstance(document, dict):
        document = list(document.values())
    if isinstance(document, list):
        return [value for item in document for value in _json_values(item)]
    return [] if document is None or isinstance(document, bool) else [str(document)]


def _spellings(value: str) -> list[str]:
    escaped_for_url = quote(value, safe="", errors="replace")
    in_json = json.dumps(value)[1:-1]
    escaped = [value, in_json, in_json.replace("/", "\\/"), escaped_for_url, html.escape(value)]
    return [*escaped, *_base64_spellings(value), *_base64_spellings(escaped_for_url)]


def _base64_spellings(value: str) -> Iterator[str]:
    """Yield `value` in both alphabets, at each of the three offsets that it can have inside a longer text."""
    for offset in range(3):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            encoded = encode(value.encode(errors="replace")[offset:]).decode().rstrip("=")
            if len(encoded) >= _PIECE_LENGTH:
                yield encoded


def _find_echoes(text: str, spellings: set[str]) -> list[tuple[int, int]]:
    """List the start and end of each echo in `text`. They may overlap."""
    size = _PIECE_LENGTH
    joined = "\0".join(spellings)
    pieces: Container[str] = _pieces_of(joined) if len(joined) > _LONGEST_SCANNED and len(text) >= size else joined
    spans = [(start, start + size) for start in range(len(text) - size + 1) if text[start : start + size] in pieces]
    for spelling in spellings:
        if len(spelling) < size:
            whole_word = rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])"  # No letter or digit on either side.
            spans += [found.span() for found in re.finditer(whole_word, text)]
    return spans


@lru_cache(maxsize=2)
def _pieces_of(text: str) -> set[str]:
    """A fetched token is long, and many workers' calls share it."""
    return {text[start : start + _PIECE_LENGTH] for start in range(len(text))}


def _cut_spans(text: str, spans: list[tuple[int, int]]) -> str:
    """Put one CUT in place of each group of spans that overlap or touch."""
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept.append(text[position:start] + CUT)
        position = max(position, end)
    return "".join(kept) + text[position:]
