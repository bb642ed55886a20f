"""Random declarations and outside edits, through the provider to the real host, against a model."""

import tempfile
from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pulumi_takoform import WorkerCronTrigger
from tests.support.engine import Engine, UpdateError
from tests.support.hosts import host_in_thread
from tests.support.outside import seed

pytestmark = pytest.mark.slow
logical_names = st.sampled_from("abc")
crons = st.sampled_from(["0 3 * * *", "30 6 * * 1", "0 0 30 2 *"])
declarations = st.fixed_dictionaries(
    {"worker": st.sampled_from(["good", "other"]), "cron": crons, "name": st.sampled_from([None, "x", "y"])}
)
refusals = st.sampled_from(
    [{"worker": "split"}, {"worker": "fetch-only"}, {"worker": "ghost"}, {"cron": "* * * * *"}, {"name": "good"}]
)


class Declarations(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        folder = self.stack.enter_context(tempfile.TemporaryDirectory())
        self.host = self.stack.enter_context(host_in_thread(f"sqlite:///{folder}/host.db"))
        seed(self.host)
        self.engine = Engine(self.host.environment)
        self.declared, self.uids = {}, {}

    def teardown(self):
        self.stack.close()

    def up(self, declared, **options):
        return self.engine.up(lambda: [WorkerCronTrigger(name, **args) for name, args in declared.items()], **options)

    def apply(self, logical, step, **options):
        assert self.up(self.declared, **options) == ({logical: step} if step else {})
        if step in ("create", "replace"):
            uid = self.engine.outputs(logical)["uid"]
            assert uid not in self.uids.values()
            self.uids[logical] = uid

    def pick(self, data):
        return data.draw(st.sampled_from(sorted(self.declared)))

    @rule(logical=logical_names, new=declarations)
    def declare(self, logical, new):
        new = new | {"name": new["name"] and f"{logical}-{new['name']}"}
        old, self.declared[logical] = self.declared.get(logical), new
        if old is None:
            self.apply(logical, "create")
        elif (old["worker"], old["name"]) != (new["worker"], new["name"]):
            self.apply(logical, "replace")
        else:
            self.apply(logical, "update" if old != new else None)

    @rule(logical=logical_names, flaw=refusals)
    def declare_something_refused(self, logical, flaw):
        flawed = self.declared.get(logical, {"worker": "good", "cron": "0 3 * * *"}) | flaw
        with pytest.raises(UpdateError):
            self.up(self.declared | {logical: flawed})

    @precondition(lambda self: self.declared)
    @rule(data=st.data())
    def remove(self, data):
        del self.declared[logical := self.pick(data)]
        self.apply(logical, "delete")

    @precondition(lambda self: self.declared)
    @rule(data=st.data())
    def force_replacement(self, data):
        self.apply(logical := self.pick(data), "replace", replace=[logical])

    @precondition(lambda self: self.declared)
    @rule(data=st.data(), deleted=st.booleans())
    def drift_and_mend(self, data, deleted):
        uid = self.uids[logical := self.pick(data)]
        if deleted:
            self.host.delete(uid)
        else:
            self.host.set_cron(uid, "59 23 * * *")
        self.engine.refresh()
        self.apply(logical, "create" if deleted else "update")

    @invariant()
    def the_host_has_what_is_declared(self):
        assert self.host.triggers() == {
            args["name"] or self.engine.outputs(logical)["name"]: (args["worker"], args["cron"], self.uids[logical])
            for logical, args in self.declared.items()
        }
        assert self.up(self.declared) == {}


TestDeclarations = Declarations.TestCase
TestDeclarations.settings = settings(max_examples=6, stateful_step_count=15)
