"""Take the part of a service's text that a run shows.

Secrets are cut out before a text is shortened or reworded. Afterwards, what was left of one could not be recognised.
"""

import html
import re

from pulumi_takoform.evidence.reply import Hide, Reply
from pulumi_takoform.text import quote

_MARGIN = 8
"""Fewer characters of a secret than this are not recognised. So this many more are read at a cut, and then dropped."""
_SHOWN_AT_EACH_END = 300
_READ_AT_EACH_END = 16_384  # Markup can be most of a page.
_UNSEEN = re.compile(r"<(script|style|svg)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_INLINE_TAG = re.compile(r"</?(?:a|b|code|em|i|strong)(?:\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<[a-z/!?][^<>]*(?:>|\Z)", re.IGNORECASE)


def start_of(text: str, length: int, hide: Hide) -> str:
    """Return `text` without secrets, or about its first `length` characters and three dots."""
    return hide(text) if len(text) <= length + _MARGIN else f"{hide(text[: length + _MARGIN])[:-_MARGIN]}..."


def ends_of(text: str, length: int, hide: Hide) -> tuple[str, str]:
    """Return about the first and the last `length` characters of a longer text, without secrets."""
    return hide(text[: length + _MARGIN])[:-_MARGIN], hide(text[-length - _MARGIN :])[_MARGIN:]


def words_of(reply: Reply) -> str:
    """Quote a reply on one line: a page without its markup, and both ends of a long one. Empty if it is not text."""
    text = reply.text if reply.is_whole else f"{reply.text} ... {reply.end}"
    if "\0" in text:
        return ""
    is_markup = "html" in reply.media_type or text.lstrip().startswith("<")
    if is_markup:
        text = _UNSEEN.sub(" ", text)
    text = _shortened(text, _READ_AT_EACH_END, reply.hide)
    if is_markup:
        text = html.unescape(_TAG.sub(" ", _INLINE_TAG.sub("", text)))
    words = _shortened(" ".join(text.split()), _SHOWN_AT_EACH_END, reply.hide)
    return words and quote(words, len(words))


def _shortened(text: str, length: int, hide: Hide) -> str:
    return hide(text) if len(text) <= 2 * (length + _MARGIN) else " ... ".join(ends_of(text, length, hide))
