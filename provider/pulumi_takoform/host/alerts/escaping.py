"""Keep a cause or a name as text, in whatever service shows it."""

import re

from pulumi_takoform.text import printable

# Services differ in their markup and in how it is escaped, and some have no escape for a mention or a link. So each
# character that could begin one is replaced by one that looks like it. Some services act on the full-width @, # and
# full stop, so those three have other stand-ins.
_LOOKALIKES = {c: chr(ord(c) + 0xFEE0) for c in "<&*_`~[{\\|$^/:=+%"} | {
    **dict.fromkeys("@\uff20", "\ufe6b"),
    **dict.fromkeys("#\uff03", "\ufe5f"),
    **dict.fromkeys(".\u3002\uff0e\uff61", "\u2024"),
}
_ACTIVE = re.compile(
    r"""[*`~\\]                                   # Emphasis, code or an escape.
    | (?<![^\W_])_ | _(?![^\W_])                  # Emphasis, but not inside a word.
    | [<^@\uff20\#\uff03](?!\ )                   # A tag, a superscript, a mention or a channel.
    | &(?=\#|\w+;)                                # An entity.
    | \[(?![\w\ ]+\](?![(\[:]))                   # A link, but not plain words in brackets.
    | \{(?!["'}])                                 # A template or a macro, but not JSON.
    | \$(?![\d\ ])                                # A formula, but not a price.
    | (?<![\w/])/(?=\w++(?!/)) | (?<=\b[ru])/     # A bot's command or a name on Reddit, but not a path.
    | (?<!\d):(?=\S) | :(?=[^\s\d])               # A scheme or an emoji, but not a time of day.
    | (?<![\ /])[.\u3002\uff0e\uff61](?=[^\W\d]|\d+\.\d)  # A domain or an address, but not a number or a hidden file.
    | \|(?=\|) | =(?==) | \+(?=\+) | %(?=[0-9A-Fa-f]{2})  # A spoiler, a highlight, an underline or an escape.
    """,
    re.VERBOSE,
)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def exact(text: str) -> str:
    """Return `text` as it is, for a webhook, which a program reads."""
    return text


def for_people(text: str) -> str:
    """Return `text` on one line, with nothing that chat or mail would take for markup, a mention or a link."""
    return _ACTIVE.sub(lambda found: _LOOKALIKES[found[0]], printable(" ".join(text.split())))


def for_xml(text: str) -> str:
    """Return `text` with escapes for the control characters that XML cannot hold."""
    return _NOT_IN_XML.sub(lambda found: printable(found[0]), text)
