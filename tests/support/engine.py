"""Pulumi's order of provider calls, in this process, for tests that need hundreds of updates.

Programs use the real resources, through Pulumi's mocks. A resource is known by its logical name alone, as if every
change of class had an alias.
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
from pulumi.runtime.mocks import MockMonitor
from pulumi.runtime.stack import wait_for_rpcs

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic import process
from pulumi_takoform.resources import options
from pulumi_takoform.resources.providers import (
    EndpointProvider,
    TimezoneScheduleProvider,
    TriggerProvider,
    WorkerProvider,
)

_PROVIDERS = {
    "WorkerCronTrigger": TriggerProvider,
    "TimezoneSchedule": TimezoneScheduleProvider,
    "HttpWorker": WorkerProvider,
    "HttpEndpoint": EndpointProvider,
}


class UpdateError(Exception):
    pass


def run_program(program, new_resource, stack="dev", preview=False):
    """Run `program` under Pulumi's mocks, and return what it returns. It registers one resource at a time.

    The argument of `new_resource` also has `deletes_first`, which is the option delete_before_replace.
    """

    class Mocks(pulumi.runtime.Mocks):
        def new_resource(self, args):
            args.deletes_first = monitor.request.deleteBeforeReplace
            return new_resource(args)

        def call(self, args):
            raise NotImplementedError

    class Monitor(MockMonitor):
        def RegisterResource(self, request):
            self.request = request
            return super().RegisterResource(request)

    monitor = Monitor(Mocks())

    async def run():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))  # More would leave the order to chance.
        pulumi.runtime.set_mocks(monitor.mocks, project="shop", stack=stack, preview=preview, monitor=monitor)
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
        self.replaced = []
        """The old resources whose replacements are made, and whose deletes are still to come."""
        self._previewing = False

    def up(self, program, replace=(), retain=(), retrigger=(), **environment):
        """Returns {logical name: step} for what changed. Raises UpdateError where Pulumi would fail.

        The resources in `replace` are replaced as by `--replace`, and those in `retrigger` as by replacement_trigger.
        Those in `retain` are retained without their constructors' knowing.
        """
        steps, errors, declared = {}, [], set()

        def register(args):
            name = args.name
            declared.add(name)
            try:
                if not errors:
                    steps[name] = self._register(args, name in replace, name in retain, name in retrigger)
                    return self.outputs(name).get("uid", ""), self.outputs(name)
            except (TakoformError, UpdateError) as error:
                errors.append(str(error))
            return "failed", args.inputs

        with (
            self._process(environment),
            mock.patch.object(pulumi.log, "error", errors.append),
            mock.patch.object(options, "under_mocks", return_value=False),  # Here the providers are called.
        ):
            run_program(lambda: program() and None, register, self.stack, self._previewing)
            if errors:
                raise UpdateError("\n".join(errors))
            going = [(None, old) for old in self.replaced] + [i for i in self.state.items() if i[0] not in declared]
            for name, old in sorted(going, key=lambda item: "cron" not in item[1]["inputs"]):
                if not old["pending"]:
                    self._call(old, "delete")
                if name is None:
                    self.replaced.remove(old)
                else:
                    del self.state[name]
                    steps[name] = "delete"
        return {name: step for name, step in steps.items() if step != "same"}

    def preview(self, program, **how):
        """The steps of `up`, with only the checks and diffs made."""
        before, self._previewing = copy.deepcopy((self.state, self.replaced)), True
        try:
            return self.up(program, **how)
        finally:
            (self.state, self.replaced), self._previewing = before, False

    def unrecorded_up(self, program, **how):
        """Run `up` to its end on the host, and record none of it, as if Pulumi had been killed."""
        copy.deepcopy(self).up(program, **how)

    def refresh(self, **environment):
        with self._process(environment):
            self.replaced = [old for old in self.replaced if self._refresh(old)]
            self.state = {name: old for name, old in self.state.items() if old["pending"] or self._refresh(old)}

    def destroy(self, **environment):
        return self.up(lambda: None, **environment)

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

    def _call(self, old, method):
        return not self._previewing and getattr(old["provider"], method)(old["outputs"]["uid"], dict(old["outputs"]))

    def _refresh(self, old):
        read = self._call(old, "read")
        if read.id:
            old.update(inputs=_stored(read.inputs), outputs=_stored(read.outs))
        return bool(read.id)

    def _register(self, args, forced, retained, retriggered):
        provider = _PROVIDERS[args.typ.rpartition(":")[2]]()

        def check(olds):
            checked = provider.check(olds, _stored(args.inputs))
            if checked.failures:
                raise UpdateError("\n".join(failure.reason for failure in checked.failures))
            return _stored(checked.inputs)

        old, deletes_first = self.state.get(args.name), args.deletes_first
        inputs = check(old["inputs"] if old and not forced else {})
        if old and not forced:
            diff = None if retriggered else provider.diff(old["outputs"]["uid"], old["outputs"], inputs)
            if diff and not (diff.replaces or old["pending"]):
                changes = diff.changes is not False  # With None, the engine finds the change in the inputs.
                if changes and not self._previewing:
                    old["outputs"] = _stored(provider.update(old["outputs"]["uid"], old["outputs"], inputs).outs)
                old["inputs"] = inputs
                return "update" if changes else "same"
            inputs = check({})
            deletes_first = deletes_first or bool(diff and diff.delete_before_replace)
        if old and deletes_first and not old["pending"]:
            if not retained:
                self._call(old, "delete")
            old["pending"] = True
        outputs = inputs if self._previewing else _stored(provider.create(inputs).outs)
        self.state[args.name] = {"provider": provider, "inputs": inputs, "outputs": outputs, "pending": False}
        if old and not (old["pending"] or retained):
            self.replaced.append(old)
        return "replace" if old else "create"
