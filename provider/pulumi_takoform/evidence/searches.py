"""Look for something in a text of any size, which arrives in pieces."""

import json
import re
from functools import lru_cache

_LONGEST_ESCAPE = len(r"\ud83d\ude00")
_PHP_FATAL_ERROR = re.compile(
    r"error(?:(?<=Fatal error)|(?<=Parse error))(?:</b>)?: (?: ?Uncaught |[^\n]{0,500}? on line (?:<b>|<i>)?\d)"
)
_PYTHON_TRACEBACK = "Traceback (most recent call last):"
_LONGEST_CRASH = 600  # Characters that either can take.


class Search:
    __slots__ = "_carried", "_overlap", "found"

    def __init__(self, overlap: int) -> None:
        """`overlap` is the greatest length of what is looked for."""
        self._overlap, self._carried = overlap, ""
        self.found = ""

    def feed(self, piece: str) -> None:
        if not self.found:
            window = self._carried + piece
            self.found, self._carried = self.find(window), window[-self._overlap :]

    def find(self, window: str) -> str:
        """Return words for what is in `window`, or nothing."""
        raise NotImplementedError


class TextSearch(Search):
    """Finds a text as it is, or as any JSON encoder escapes it."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        super().__init__(_LONGEST_ESCAPE * len(text))
        self._text = text

    def find(self, window: str) -> str:
        is_there = self._text in window or ("\\" in window and _in_json(self._text).search(window))
        return self._text if is_there else ""


class CrashSearch(Search):
    """Finds what PHP or Python prints as a program dies, and names it."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(_LONGEST_CRASH)

    def find(self, window: str) -> str:
        if _PYTHON_TRACEBACK in window:
            return "a Python traceback"
        return "a fatal error of PHP" if _PHP_FATAL_ERROR.search(window) else ""


@lru_cache(maxsize=1024)
def _in_json(text: str) -> re.Pattern[str]:
    return re.compile("".join(f"(?:{'|'.join(_json_spellings(character))})" for character in text))


def _json_spellings(character: str) -> set[str]:
    """Encoders differ in what they escape: PHP's does a slash, Go's an ampersand, and .NET's writes capitals."""
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    usual = re.escape(json.dumps(character, ensure_ascii=False)[1:-1])
    return {usual, "".join(rf"\\u(?i:{unit})" for unit in units), *([r"\\/"] if character == "/" else [])}
