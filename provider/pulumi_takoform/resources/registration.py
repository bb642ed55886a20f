"""The program's side of every resource: what a constructor hands to the engine.

This runs once for each resource in every preview, so it imports nothing heavy, and plain values stay plain. The SDK
spends its time on each value that it sends, so what is known at once travels as one string.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pulumi

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.settings import STACK_SETTINGS, from_environment
from pulumi_takoform.form.names import DEFAULT_SPACE, check_name, check_space, derive_name
from pulumi_takoform.resources import options
from pulumi_takoform.resources.arguments import FLAG, TEXT, apply_or_call, as_output, is_deferred
from pulumi_takoform.resources.providers import Provider
from pulumi_takoform.text import quote

Rule = tuple[Callable[[str], object], object]


def _config(key: str) -> str | None:
    return str(pulumi.runtime.get_config(f"takoform:{key}") or "").strip() or None


def stack_settings() -> dict[str, Any]:
    """Read the stack's settings. Raises TakoformError for a malformed one.

    The provider reads those in `unconfigured` again: an inline program does not get its workspace's environment.
    """
    settings: dict[str, Any] = {"unconfigured": []}
    for name, setting in STACK_SETTINGS.items():
        if (text := _config(setting.config_key)) is None:
            text = from_environment(setting.variable)
            settings["unconfigured"].append(name)
        settings[name] = setting.parse(text)
    return settings | {"endpoint_source": "environment" if "endpoint" in settings["unconfigured"] else "config"}


def problems_with(rules: Sequence[Rule]) -> list[str]:
    """Apply each rule to its value, if that is a plain string, and list what they refuse."""
    problems = []
    for rule, value in rules:
        try:
            if isinstance(value, str):
                rule(value)
        except ValueError as error:
            problems.append(str(error))
    return problems


class Registration:
    """Checks and packs the arguments that every resource has."""

    def __init__(
        self, type_name: str, logical_name: str, opts: pulumi.ResourceOptions, name: Any, space: Any, adopt: Any
    ) -> None:
        self.type_name, self.logical_name, self.opts = type_name, logical_name, opts
        self.problems: list[str] = []
        self.default_name = _default_name(type_name, logical_name, self.opts.parent)
        given = as_output(TEXT.take("name", name, self.problems))
        self.derived_name = apply_or_call(given, lambda name: name is None)
        self.name = apply_or_call(given, lambda name: self.default_name if name is None else name)
        self.space = as_output(TEXT.take("space", space, self.problems))
        """None for the stack's default, which the provider's check fills in."""
        self.adopt = as_output(FLAG.take("adopt", adopt, self.problems))
        try:
            self._settings = stack_settings()
        except TakoformError as error:
            self._settings = {"default_space": DEFAULT_SPACE}
            self.problems.append(str(error))
        self.problems += problems_with([(check_name, given), (check_space, self._or_default_space(self.space))])

    def props(
        self,
        provider: Provider,
        inputs: Mapping[str, Any],
        facts: Mapping[str, Any],
        may_be_secret: Mapping[str, Any],
    ) -> dict[str, Any]:
        """Give the props to register. `facts` are for the provider, and travel in `declaration` with the rest.

        A preview ends at its first failed check, so what can be refused here is reported here, for every resource. The
        resource is still registered, and fails its check: one that was left out would be deleted.
        """
        mocked = options.under_mocks()
        if mocked:
            self._raise_for(self.problems)
        for problem in self.problems:
            pulumi.log.error(self._about(problem))
        arguments = {"name": self.name, "space": self.space, **may_be_secret}
        deferred = {name: value for name, value in arguments.items() if _has_deferred(value)}
        known: dict[str, Any] = {
            **self._settings,
            "program_name": self.logical_name,
            "project": pulumi.get_project(),
            "stack": pulumi.get_stack(),
            "refused": bool(self.problems),
            "preview": pulumi.runtime.is_dry_run(),
            "retained": bool(self.opts.retain_on_delete),
            "deletes_first": bool(self.opts.delete_before_replace),
            "token_in_config": bool(_config("token")),
        }
        later = {"secret_inputs": _secret_ones(deferred)} if deferred else {}
        for name, value in {"derived_name": self.derived_name, "default_name": self.default_name, **facts}.items():
            (later if _has_deferred(value) else known)[name] = value
        packed = json.dumps({name: value for name, value in known.items() if value is not None})
        common = {"name": self.name, "space": self.space, "uid": None, "generation": None}
        adopting = {} if self.adopt is False else {"adopt": self.adopt}
        props = {**common, **adopting, **inputs, "declaration": {"known": packed, **later}}
        return self._checked_here(provider, props) if mocked else props

    def former_names(self) -> list[str | pulumi.Output[str]]:
        """Give the default names that the resource had, by those aliases that are spelt out in plain values."""
        names = []
        for alias in self.opts.aliases or ():
            if isinstance(alias, pulumi.Alias):
                name = alias.name if alias.name is not ... else self.logical_name  # type: ignore[comparison-overlap]
                type_name = alias.type_.rpartition(":")[2] if isinstance(alias.type_, str) else self.type_name
                parent = self.opts.parent if alias.parent is ... else alias.parent  # type: ignore[comparison-overlap]
                if isinstance(name, str) and isinstance(parent, pulumi.Resource | None):
                    names.append(_default_name(type_name, name, parent))
        return names

    def _checked_here(self, provider: Provider, props: dict[str, Any]) -> dict[str, Any]:
        """Make the registration raise for what the provider would refuse, Outputs included. Mocks call no provider."""

        def check(known: dict[str, Any]) -> Any:
            self._raise_for(provider.problems_without_a_host(known))
            return known["declaration"]

        props = {name: as_output(value) for name, value in props.items()}
        props["space"] = apply_or_call(self.space, self._or_default_space)
        return props | {"declaration": pulumi.Output.from_input(props).apply(check)}

    def _or_default_space(self, space: object) -> object:
        return self._settings["default_space"] if space is None else space

    def _raise_for(self, problems: Sequence[str]) -> None:
        if problems:
            raise ValueError(self._about(" ".join(problems)))

    def _about(self, problem: str) -> str:
        return f"{self.type_name} {quote(self.logical_name)}: {problem}"


def _has_deferred(value: object) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_has_deferred, value.values() if isinstance(value, dict) else value))
    return is_deferred(value)


async def _secret_ones(arguments: Mapping[str, Any]) -> list[str]:
    return [name for name, value in arguments.items() if await pulumi.Output.from_input(value).is_secret()]


def _default_name(type_name: str, logical_name: str, parent: pulumi.Resource | None) -> str | pulumi.Output[str]:
    project, stack = pulumi.get_project(), pulumi.get_stack()
    if parent is None:
        return derive_name(logical_name, project, stack, "", type_name)

    async def under_parent() -> str:  # Not `urn.apply`, which would make the name depend on the parent.
        return derive_name(logical_name, project, stack, await parent.urn.future() or "", type_name)

    return pulumi.Output.from_input(under_parent())
