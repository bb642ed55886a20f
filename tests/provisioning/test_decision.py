"""Create, take over or refuse, as a table."""

import itertools

import pytest

from pulumi_takoform.provisioning.decision import CreateOptions, Decision, ExistingResource, Holder, Step, decide

# The options, the existing's holder and its traits; then the decision for NEW, REPLACING and CANNOT_TELL.
TABLE = """
-                    PREDECESSOR      -          RESUME        CREATE        CREATE
-                    PREDECESSOR      unfit      REFUSE_KEPT   CREATE        CREATE
retained             PREDECESSOR      -          RESUME        REFUSE_KEPT   REFUSE_KEPT
retained,adopt       PREDECESSOR      -          RESUME        TAKE_OVER     TAKE_OVER
-                    LEAVING          unfit      CREATE        CREATE        CREATE
-                    NAMESAKE         -          REFUSE_TAKEN  REFUSE_TAKEN  CREATE_IF_DELETED
adopt                NAMESAKE         unfit      REFUSE_UNFIT  REFUSE_UNFIT  CREATE_IF_DELETED
retained             NAMESAKE         identical  REFUSE_TAKEN  REFUSE_TAKEN  REFUSE_TAKEN
default_name         NAMESAKE         identical  REFUSE_TWIN   REFUSE_TWIN   CREATE_IF_DELETED
default_name,recover NAMESAKE         identical  TAKE_OVER     TAKE_OVER     TAKE_OVER
default_name,recover NAMESAKE         -          REFUSE_TAKEN  REFUSE_TAKEN  CREATE_IF_DELETED
recover              NAMESAKE         identical  REFUSE_TAKEN  REFUSE_TAKEN  CREATE_IF_DELETED
-                    SAME_STACK_NAME  identical  REFUSE_TAKEN  REFUSE_TAKEN  CREATE_IF_DELETED
-                    SAME_STACK_NAME  -          REFUSE_TAKEN  REFUSE_TAKEN  REFUSE_TAKEN
default_name,recover ANOTHER_STACK    identical  REFUSE_TAKEN  REFUSE_TAKEN  REFUSE_TAKEN
adopt                ANOTHER_STACK    -          TAKE_OVER     TAKE_OVER     TAKE_OVER
adopt                ANOTHER_STACK    unfit      REFUSE_UNFIT  REFUSE_UNFIT  REFUSE_UNFIT
-                    UNRECORDED       -          REFUSE_TAKEN  REFUSE_TAKEN  REFUSE_TAKEN
-                    UNRECORDED       identical  REFUSE_TAKEN  REFUSE_TAKEN  CREATE_IF_DELETED
default_name         UNRECORDED       identical  REFUSE_TWIN   REFUSE_TWIN   CREATE_IF_DELETED
default_name,recover UNRECORDED       identical  TAKE_OVER     TAKE_OVER     TAKE_OVER
"""


@pytest.mark.parametrize("row", TABLE.strip().splitlines(), ids=lambda row: "-".join(row.split()[:3]))
def test_the_table(row):
    flags, holder, trait, *decisions = row.split()
    options = CreateOptions(**dict.fromkeys(set(flags.split(",")) - {"-"}, True))
    existing = ExistingResource(Holder[holder], adoptable=trait != "unfit", identical=trait == "identical")
    assert [decide(step, options, existing).name for step in Step] == decisions


def test_a_free_name_is_always_a_create():
    flags = itertools.starmap(CreateOptions, itertools.product([False, True], repeat=4))
    assert {decide(step, options, None) for options in flags for step in Step} == {Decision.CREATE}
