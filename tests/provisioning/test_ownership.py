"""Names, adoption, and whose trigger is whose, on every kind of host."""

import pulumi
import pytest

from pulumi_takoform import WorkerCronTrigger
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host


def trigger(logical="nightly", worker="good", cron="0 3 * * *", **more):
    return lambda: WorkerCronTrigger(logical, worker=worker, cron=cron, deployment=f"{worker}-live", **more)


@pytest.fixture
def ours(outside):
    return Engine(outside.environment)


@pytest.fixture
def theirs(outside):
    return Engine(outside.environment, stack="theirs")


@pytest.mark.parametrize("cron", ["0 3 * * *", "0 4 * * *"])
def test_a_taken_name_is_refused_and_adopting_keeps_the_uid(outside, ours, theirs, cron):
    theirs.up(trigger(name="shared"))
    with pytest.raises(UpdateError, match="adopt=True to take"):
        ours.up(trigger(name="shared", cron=cron))
    ours.up(trigger(name="shared", cron=cron, adopt=True))
    assert outside.model.triggers() == {"shared": ("good", cron, theirs.outputs("nightly")["uid"])}
    assert ours.up(trigger(name="shared", cron=cron)) == {}


def test_adopting_never_takes_a_trigger_on_another_worker(outside, ours, theirs):
    theirs.up(trigger(name="shared", worker="other"))
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match='on another worker, "other"'):
        ours.up(trigger(name="shared", adopt=True))
    assert outside.model.triggers() == before


def test_a_rename_to_a_taken_name_deletes_nothing(outside, ours, theirs):
    theirs.up(trigger(name="shared"))
    ours.up(trigger(name="mine"))
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match="is taken"):
        ours.up(trigger(name="shared"))
    assert outside.model.triggers() == before


def test_renaming_an_adopting_resource_keeps_the_trigger_even_if_interrupted(outside, ours):
    ours.up(trigger("old", name="shared", adopt=True))
    before, old = outside.model.triggers(), ours.state["old"]
    assert ours.up(trigger("new", name="shared", adopt=True)) == {"new": "create", "old": "delete"}
    ours.state["old"] = old
    assert ours.up(trigger("new", name="shared", adopt=True)) == {"old": "delete"}
    assert outside.model.triggers() == before
    ours.destroy()
    assert outside.model.triggers() == {}


def test_two_declarations_cannot_share_a_name(ours):
    with pytest.raises(UpdateError, match="another resource in this program"):
        ours.up(lambda: [trigger(logical, name="shared", adopt=True)() for logical in "ab"])


def test_a_retained_trigger_keeps_its_name_from_its_replacement(outside, ours):
    options = {"name": "kept", "opts": pulumi.ResourceOptions(retain_on_delete=True)}
    ours.up(trigger(**options))
    with pytest.raises(UpdateError, match="is taken"):
        ours.up(trigger(worker="other", **options))


def test_two_stacks_with_one_program_do_not_collide(outside, ours, theirs):
    ours.up(trigger())
    theirs.up(trigger())
    assert len(outside.model.triggers()) == 2
    theirs.destroy()
    assert list(outside.model.triggers()) == [ours.outputs("nightly")["name"]]


def test_a_twin_under_the_default_name_is_taken_over_only_when_asked(outside, ours):
    same_name_elsewhere = Engine(outside.environment)
    same_name_elsewhere.up(trigger())
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match=r"cut off .* another backend.*TAKOFORM_ADOPT=1"):
        ours.up(trigger())
    assert ours.destroy() == {}
    with pytest.raises(UpdateError, match="adopt=True"):
        ours.up(trigger(cron="0 4 * * *"), TAKOFORM_ADOPT="1")
    ours.up(trigger(), TAKOFORM_ADOPT="1")
    assert (
        outside.model.triggers()
        == before
        == {ours.outputs("nightly")["name"]: ("good", "0 3 * * *", ours.outputs("nightly")["uid"])}
    )


def test_takoform_adopt_takes_no_chosen_name(outside, ours):
    Engine(outside.environment).up(trigger(name="shared"))
    with pytest.raises(UpdateError, match="adopt=True"):
        ours.up(trigger(name="shared"), TAKOFORM_ADOPT="1")


def test_another_uid_under_our_name_is_neither_updated_nor_deleted(outside, ours, theirs):
    ours.up(trigger(name="shared"))
    theirs.up(trigger(name="shared", adopt=True))
    theirs.up(trigger(name="shared"), replace=["nightly"])
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match="deleted on the host"):
        ours.up(trigger(name="shared", cron="0 4 * * *"))
    assert ours.destroy() == {"nightly": "delete"}
    assert outside.model.triggers() == before


def test_an_edit_by_someone_else_is_not_overwritten_unseen(outside, ours, theirs):
    ours.up(trigger(name="shared"))
    if outside.kind == "embedded":
        outside.model.set_cron(ours.outputs("nightly")["uid"], "0 5 * * *")
    else:
        theirs.up(trigger(name="shared", cron="0 5 * * *", adopt=True))
    with pytest.raises(UpdateError, match="--refresh"):
        ours.up(trigger(name="shared", cron="0 4 * * *"))
    ours.refresh()
    ours.up(trigger(name="shared", cron="0 4 * * *"))
    assert outside.model.triggers()["shared"][1] == "0 4 * * *"


@pytest.mark.parametrize("what", ["token", "host"])
def test_a_wrong_token_or_another_host_keeps_the_state(outside, ours, tmp_path, what):
    ours.up(trigger())
    with any_host(outside.kind, f"sqlite:///{tmp_path}/another.db") as another:
        ours.environment |= {"TAKOFORM_TOKEN": "not-the-token"} if what == "token" else another.environment
        for command in (
            ours.refresh,
            ours.destroy,
            lambda: ours.up(trigger()),
            lambda: ours.up(trigger(worker="other")),
        ):
            with pytest.raises(UpdateError, match="401" if what == "token" else f"{outside.url}.*{another.url}"):
                command()
            assert ours.outputs("nightly")["endpoint"] == outside.url
        assert another.model.triggers() == {}


def test_the_same_host_at_a_new_endpoint_is_followed(outside, ours):
    ours.up(trigger())
    before = outside.model.triggers()
    ours.environment["TAKOFORM_ENDPOINT"] = moved = outside.url.replace("127.0.0.1", "localhost")
    assert ours.up(trigger()) == {"nightly": "update"}
    assert (ours.outputs("nightly")["endpoint"], outside.model.triggers()) == (moved, before)


def test_an_endpoint_from_the_environment_is_not_taken_from_state(outside, ours):
    ours.up(trigger())
    del ours.environment["TAKOFORM_ENDPOINT"]
    with pytest.raises(UpdateError, match=f"not set.*{outside.url}"):
        ours.destroy()
