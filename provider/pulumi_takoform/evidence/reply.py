"""One HTTP reply, taken in as it arrives."""

import codecs
from collections.abc import Callable, Mapping
from email.message import Message
from functools import lru_cache

from pulumi_takoform.evidence.searches import Search

KEPT_BYTES = 1024 * 1024
_KEPT_AT_THE_END = 8192  # Characters.
_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7")
"""Python has text codecs of these names. They raise errors, or take time or memory without bound."""
_BYTE_ORDER_MARKS = {
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
}

Hide = Callable[[str], str]
"""Cuts the secrets of a call out of a text."""


class Reply:
    """Keeps a reply's status, its headers, and the start and the end of its text. The rest is only searched."""

    __slots__ = "_decoder", "_search", "end", "headers", "hide", "most_bytes", "size", "status", "text"

    def __init__(self, hide: Hide = str, search: Search | None = None, most_bytes: float = float("inf")) -> None:
        self.hide = hide
        self.most_bytes = most_bytes
        """Reading stops once `size` is over this."""
        self.status = 0
        """0 until the headers have come."""
        self.headers: Mapping[str, str] = {}
        """By name in lower case. The values of a repeated header are joined by commas."""
        self.size = 0
        """Of the body, in bytes, after decompression."""
        self.text = ""
        """The whole body, or its first KEPT_BYTES."""
        self.end = ""
        """The end of a body that is longer than that."""
        self._search = search
        self._decoder: codecs.IncrementalDecoder | None = None

    @property
    def is_whole(self) -> bool:
        """Whether `text` is the whole body."""
        return self.size <= KEPT_BYTES

    @property
    def media_type(self) -> str:
        return _parse_content_type(self.headers.get("content-type", ""))[0]

    @property
    def found(self) -> str:
        """What its search has found. A body that is kept whole is searched only now, since few need it."""
        if self._search is None:
            return ""
        return self._search.find(self.text) if self.is_whole else self._search.found

    def add(self, piece: bytes) -> None:
        """Take in the next piece of the decompressed body."""
        if not piece:
            return
        if self._decoder is None:
            self._decoder = self._new_decoder(piece)
        try:
            text = self._decoder.decode(piece)
        except UnicodeError:  # Even with "replace", those for ISO-2022 raise this at an escape that never ends.
            text, self._decoder = "\ufffd", None
        if self.size <= KEPT_BYTES:
            text = self.text = self.text + text if self.text else text.removeprefix("\ufeff")
        self.size += len(piece)
        if self.size > KEPT_BYTES:
            self.end = (self.end + text)[-_KEPT_AT_THE_END:]
            if self._search:
                self._search.feed(text)

    def _new_decoder(self, first_piece: bytes) -> codecs.IncrementalDecoder:
        codec = _parse_content_type(self.headers.get("content-type", ""))[1]
        if codec.name in _BYTE_ORDER_MARKS and not first_piece.startswith(_BYTE_ORDER_MARKS[codec.name]):
            codec = codecs.lookup(f"{codec.name}-le")  # As browsers read it. Python's decoder would raise an error.
        return codec.incrementaldecoder("replace")


@lru_cache(maxsize=256)
def _parse_content_type(value: str) -> tuple[str, codecs.CodecInfo]:
    """Return the media type, and the codec for the declared charset: UTF-8 if there is none, or it is unknown."""
    message = Message()
    message["Content-Type"] = value[:200]
    try:
        charset = codecs.lookup(message.get_content_charset("utf-8")).name
        "".encode(charset)  # This refuses a codec that is not for text, such as zlib.
    except (LookupError, ValueError):
        charset = "utf-8"
    return message.get_content_type(), codecs.lookup("utf-8" if charset in _NOT_CHARSETS else charset)
