"""Undo a reply's Content-Encoding in small pieces, since a kilobyte can stand for a gigabyte."""

import zlib
from collections.abc import Iterator

import brotli

_PIECE_BYTES = 128 * 1024
_ZLIB_CODINGS = ("gzip", "x-gzip", "deflate")
_CODINGS = (*_ZLIB_CODINGS, "br", "zstd", "compress", "x-compress", "dcb", "dcz")
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_DEFLATE_METHOD = 8


class CompressionError(ValueError):
    """Its message completes "The reply ...", and quotes nothing of the reply."""


class Decompressor:
    """Passes on a body that is not compressed. Its subclasses read one that is."""

    def pieces(self, data: bytes) -> Iterator[bytes]:
        yield data

    def finish(self) -> None:
        """Raise CompressionError if the body has ended too soon."""


class _Zlib(Decompressor):
    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._stream: zlib._Decompress | None = None

    def pieces(self, data: bytes) -> Iterator[bytes]:
        piece = b""
        while data or len(piece) == _PIECE_BYTES:
            if self._stream is None or self._stream.eof:  # A gzip file can have several members, and padding.
                if not (data := data.lstrip(b"\0\r\n ") if self._stream else data):
                    return
                is_bare = self._coding == "deflate" and data[0] & 0x0F != _DEFLATE_METHOD  # As IIS sends it.
                self._stream = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else _GZIP_OR_ZLIB)
            try:
                piece = self._stream.decompress(data, _PIECE_BYTES)
            except zlib.error:
                raise CompressionError(f"is declared as {self._coding}, and does not decompress") from None
            data = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            yield piece

    def finish(self) -> None:
        if self._stream and not self._stream.eof:
            raise CompressionError(f"is cut off in its {self._coding} compression")


class _Brotli(Decompressor):
    def __init__(self) -> None:
        self._stream = brotli.Decompressor()
        self._has_begun = False

    def pieces(self, data: bytes) -> Iterator[bytes]:
        self._has_begun |= bool(data)
        try:
            while self._has_begun and (piece := self._stream.process(data, output_buffer_limit=_PIECE_BYTES)):
                data = b""
                yield piece
        except brotli.error:
            raise CompressionError("is declared as Brotli, and does not decompress") from None

    def finish(self) -> None:
        if self._has_begun and not self._stream.is_finished():
            raise CompressionError("is cut off in its Brotli compression")


class _Unreadable(Decompressor):
    def __init__(self, codings: list[str]) -> None:
        self._codings = " and ".join(codings[:3])

    def pieces(self, data: bytes) -> Iterator[bytes]:
        if data:
            raise CompressionError(f"is compressed with {self._codings}, which was not asked for and cannot be read")
        return iter(())


_PLAIN = Decompressor()


def decompressor_for(content_encoding: str | None) -> Decompressor:
    """A word that names no compression is ignored, as browsers do: some servers put a charset there."""
    if content_encoding is None:
        return _PLAIN
    match [word for word in content_encoding.lower().replace(",", " ").split() if word in _CODINGS]:
        case []:
            return _PLAIN
        case ["br"]:
            return _Brotli()
        case [coding] if coding in _ZLIB_CODINGS:
            return _Zlib(coding)
        case codings:
            return _Unreadable(codings)
