"""A team's own rules, as a Pulumi policy pack. It has an environment of its own, since pulumi-policy pins protobuf.

python3 -m venv venv && venv/bin/pip install -r requirements.txt
pulumi preview --policy-pack path/to/policy-pack   # In the project's folder

A policy sees each resource's checked inputs, but no old values and no deletions. `takoform-cron check` sees those.
"""

from pulumi_policy import (
    EnforcementLevel,
    PolicyPack,
    ReportViolation,
    ResourceValidationArgs,
    ResourceValidationPolicy,
)

PREFIX = "pulumi-python:dynamic/takoform:"


def workers_use_tls(args: ResourceValidationArgs, report: ReportViolation) -> None:
    if args.resource_type == f"{PREFIX}HttpWorker":
        for number, version in enumerate(args.props["versions"], start=1):
            if not version["url"].startswith("https://"):
                report(f"The url of version {number} must start with https://.", None)  # The url may be a secret.
    if args.resource_type == f"{PREFIX}HttpEndpoint" and not args.props["url"].startswith("https://"):
        report("The url must start with https://.", None)


def handlers_are_verified(args: ResourceValidationArgs, report: ReportViolation) -> None:
    if args.resource_type.startswith(PREFIX) and args.props.get("gate") == "unverified":
        report("The host cannot say whether the worker has a scheduled handler. Pass deployment=.", None)


PolicyPack(
    "cron-rules",
    enforcement_level=EnforcementLevel.MANDATORY,
    policies=[
        ResourceValidationPolicy("workers-use-tls", "Workers are called over HTTPS.", workers_use_tls),
        ResourceValidationPolicy("handlers-are-verified", "A trigger's worker can run it.", handlers_are_verified),
    ],
)
