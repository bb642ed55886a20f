"""The bodies of the embedded host's routes for a worker's settings. The provider and the host both use these."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.alias_generators import to_camel

from pulumi_takoform.form.call_settings import SETTINGS, CallSettings
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.form.specs import WORKER_FORM, Closed, Identifier

_UNCHECKED_FIELDS: dict[str, Any] = dict.fromkeys(SETTINGS, (Any, Field(None, repr=False)))
_EachSetting = create_model("_EachSetting", __base__=Closed, **_UNCHECKED_FIELDS)


class _SettingsBody(_EachSetting):
    """A JSON object with a key for each setting."""

    @classmethod
    def of(cls, values: Mapping[str, Any], **others: Any) -> Self:
        """A setting that `values` lacks is null."""
        return cls.model_validate({to_camel(name): values.get(name) for name in SETTINGS} | others)

    @property
    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}


class NewSettings(_SettingsBody):
    """What a client puts. A setting that is null is not set, and `CallSettings.checked` judges the others."""

    urls: Annotated[list[str], Field(max_length=16)]
    """The only URLs that the secrets go to."""


class ShownSettings(_SettingsBody):
    """What the host shows: each setting's outline."""

    model_config = ConfigDict(extra="ignore")

    revision: str | None
    urls: list[str]
    """Those whose secrets this host can decrypt."""

    def looks_like(self, settings: CallSettings, urls: Sequence[str]) -> bool:
        return self.values == settings.outline and (not settings.has_secrets or set(urls) <= set(self.urls))


class NewRevision(BaseModel):
    revision: str


class Proposal(Closed):
    """A worker that a client may go on to store."""

    form: str = WORKER_FORM
    space: Identifier = DEFAULT_SPACE
    spec: dict[str, Any]
    settings: NewSettings
