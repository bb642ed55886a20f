"""The one door for text that a service wrote: a reply, a header, a broken response or a report."""

from collections.abc import Iterable

from pulumi_takoform.form.call_secrets import CallSecrets

_KEPT_AT_EACH_END = 2000


def admit(text: str, secrets: Iterable[CallSecrets]) -> str:
    """Return `text` fit to be stored, logged and shown: with no secret of the worker's, and of a bounded length.

    A long text keeps its start and its end, since a traceback gives the cause last.
    """
    text = without_secrets(text, secrets)
    if (surplus := len(text) - 2 * _KEPT_AT_EACH_END) <= 0:
        return text
    return f"{text[:_KEPT_AT_EACH_END]}\n[{surplus:,} characters left out]\n{text[-_KEPT_AT_EACH_END:]}"


def without_secrets(text: str, secrets: Iterable[CallSecrets]) -> str:
    for known in secrets:
        text = known.cut_from(text)
    return text
