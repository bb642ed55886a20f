"""The one door for text that a service wrote: a reply, a header, a broken response or a report."""

from collections.abc import Iterable

from pulumi_takoform.form.call_secrets import CallSecrets


def admit(text: str, secrets: Iterable[CallSecrets]) -> str:
    """Return `text` fit to be stored, logged and shown: with the worker's secrets cut out of it."""
    for known in secrets:
        text = known.cut_from(text)
    return text
