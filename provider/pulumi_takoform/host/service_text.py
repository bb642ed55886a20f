"""The one door for text that a service wrote: a reply, a header, a broken response or a report."""

from collections.abc import Collection
from functools import partial

from pulumi_takoform.evidence.excerpts import ends_of
from pulumi_takoform.form.call_secrets import CallSecrets

_KEPT_AT_EACH_END = 2000


def admit(text: str, secrets: Collection[CallSecrets]) -> str:
    """Return `text` fit to be stored, logged and shown: with no secret of the worker's, and of a bounded length.

    A long text keeps its start and its end, since a traceback gives the cause last.
    """
    if (surplus := len(text) - 2 * _KEPT_AT_EACH_END) <= 0:
        return without_secrets(text, secrets)
    start, end = ends_of(text, _KEPT_AT_EACH_END, partial(without_secrets, secrets=secrets))
    return f"{start}\n[{surplus:,} characters left out]\n{end}"


def without_secrets(text: str, secrets: Collection[CallSecrets]) -> str:
    for known in secrets:
        text = known.cut_from(text)
    return text
