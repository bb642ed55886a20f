"""What every class of worker shares."""

import pulumi
from pulumi import dynamic


class WorkerResource(dynamic.Resource):
    """A worker on the embedded host. A trigger needs only these outputs, and its id."""

    name: pulumi.Output[str]
    space: pulumi.Output[str]
    handlers: pulumi.Output[list[str]]
