"""Pulumi's order of provider calls, in this process, for tests that need hundreds of updates.

Programs use the real resources, through Pulumi's mocks. It leaves out the replacement of a resource's dependents;
the tests under the real CLI have that.
"""

import asyncio
import contextvars
import copy
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import pulumi
from pulumi.output import Unknown
from pulumi.runtime.stack import wait_for_rpcs

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic import process
from pulumi_takoform.resources.providers import TimezoneScheduleProvider, TriggerProvider, WorkerProvider

_PROVIDERS = {
    "WorkerCronTrigger": TriggerProvider,
    "TimezoneSchedule": TimezoneScheduleProvider,
    "HttpWorker": WorkerProvider,
}


class UpdateError(Exception):
    pass


def run_program(program, new_resource, stack="dev", preview=False):
    """Run `program` under Pulumi's mocks, and return what it returns. It registers one resource at a time."""

    class Mocks(pulumi.runtime.Mocks):
        def new_resource(self, args):
            return new_resource(args)

        def call(self, args):
            raise NotImplementedError

    async def run():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))  # More would leave the order to chance.
        pulumi.runtime.set_mocks(Mocks(), project="shop", stack=stack, preview=preview)
        result = program()
        await wait_for_rpcs()
        return await pulumi.Output.from_input(result).future()

    return contextvars.Context().run(asyncio.run, run())


def _stored(props):
    """The engine unwraps secrets for a dynamic provider, and has one kind of number."""
    text = json.dumps(props, default=lambda value: {Unknown: pulumi.runtime.rpc.UNKNOWN}[type(value)])
    return json.loads(text, parse_int=float, object_hook=pulumi.runtime.rpc.unwrap_rpc_secret)


class Engine:
    def __init__(self, environment, stack="dev"):
        self.environment = dict(environment)
        self.stack = stack
        self.state = {}
        self._previewing = False

    def up(self, program, replace=(), retain=(), **environment):
        """Returns {logical name: step} for what changed. Raises UpdateError where Pulumi would fail.

        The resources in `retain` are retained without their constructors' knowing.
        """
        steps, errors, declared = {}, [], set()

        def register(args):
            declared.add(args.name)
            try:
                if not errors:
                    steps[args.name] = self._register(args, args.name in replace, args.name in retain)
                    return self.state[args.name]["outputs"]["uid"], self.state[args.name]["outputs"]
            except (TakoformError, UpdateError) as error:
                errors.append(str(error))
            return "failed", args.inputs

        with self._process(environment), mock.patch.object(pulumi.log, "error", errors.append):
            run_program(lambda: program() and None, register, self.stack, self._previewing)
            if errors:
                raise UpdateError("\n".join(errors))
            for name in sorted(self.state.keys() - declared, key=lambda name: "cron" not in self.state[name]["inputs"]):
                self._call(name, "delete")
                del self.state[name]
                steps[name] = "delete"
        return {name: step for name, step in steps.items() if step != "same"}

    def preview(self, program):
        """The steps of `up`, with only the checks and diffs made."""
        state, self._previewing = copy.deepcopy(self.state), True
        try:
            return self.up(program)
        finally:
            self.state, self._previewing = state, False

    def refresh(self):
        with self._process():
            for name, old in list(self.state.items()):
                if not old["pending"]:
                    read = self._call(name, "read")
                    if read.id:
                        old.update(inputs=_stored(read.inputs), outputs=_stored(read.outs))
                    else:
                        del self.state[name]

    def destroy(self):
        return self.up(lambda: None)

    def outputs(self, name):
        return self.state[name]["outputs"]

    @contextmanager
    def _process(self, environment=()):
        with (
            mock.patch.dict(os.environ, self.environment | dict(environment)),
            mock.patch.object(process, "current", process.Process()),
        ):
            try:
                yield
            except TakoformError as error:
                raise UpdateError(str(error)) from None
            finally:
                process.current.hosts.close()

    def _call(self, name, method):
        old = self.state[name]
        return not self._previewing and getattr(old["provider"], method)(old["outputs"]["uid"], dict(old["outputs"]))

    def _register(self, args, forced, retained):
        provider = _PROVIDERS[args.typ.rpartition(":")[2]]()

        def check(olds):
            checked = provider.check(olds, _stored(args.inputs))
            if checked.failures:
                raise UpdateError("\n".join(failure.reason for failure in checked.failures))
            return _stored(checked.inputs)

        old = self.state.get(args.name)
        inputs = check(old["inputs"] if old and not forced else {})
        if old and not forced:
            diff = provider.diff(old["outputs"]["uid"], old["outputs"], inputs)
            if diff.replaces or old["pending"]:
                inputs = check({})
            else:
                changes = diff.changes is not False  # With None, the engine finds the change in the inputs.
                if changes and not self._previewing:
                    old["outputs"] = _stored(provider.update(old["outputs"]["uid"], old["outputs"], inputs).outs)
                old["inputs"] = inputs
                return "update" if changes else "same"
        if old and not old["pending"]:
            old["pending"] = True  # As Pulumi 3.125 does: before the delete has succeeded.
            if not retained:
                self._call(args.name, "delete")
        outputs = {"uid": "unknown"} if self._previewing else _stored(provider.create(inputs).outs)
        self.state[args.name] = {"provider": provider, "inputs": inputs, "outputs": outputs, "pending": False}
        return "replace" if old else "create"
