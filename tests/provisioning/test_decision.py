"""Create, swap, take over or refuse, as a table."""

import pytest

from pulumi_takoform.provisioning.decision import CreateOptions, ExistingResource, Holder, Step, decide

# The options; the existing resource's holder and traits; the decision for CREATE_FIRST, DELETE_FIRST and CANNOT_TELL.
TABLE = """
-                     PREDECESSOR              unfit          SWAP             CREATE           CREATE
-                     PREDECESSOR              -              SWAP             CREATE           CREATE
worker                PREDECESSOR              -              TAKE_OVER        CREATE           CREATE
deletes_first         PREDECESSOR              -              TAKE_OVER        CREATE           CREATE
deletes_first         PREDECESSOR              unfit          REFUSE_RETAINED  CREATE           CREATE
retained              PREDECESSOR              -              REFUSE_RETAINED  REFUSE_RETAINED  REFUSE_RETAINED
retained              PREDECESSOR              unfit          REFUSE_RETAINED  REFUSE_RETAINED  REFUSE_RETAINED
retained              PREDECESSOR              identical      TAKE_OVER        TAKE_OVER        TAKE_OVER
retained,adopt        PREDECESSOR              -              TAKE_OVER        TAKE_OVER        TAKE_OVER
-                     SAME_LINEAGE             -              TAKE_OVER        TAKE_OVER        TAKE_OVER
deletes_first         SAME_LINEAGE             unfit          SWAP             SWAP             SWAP
retained              SAME_LINEAGE             unfit          REFUSE_RETAINED  REFUSE_RETAINED  REFUSE_RETAINED
-                     LEAVING                  unfit          CREATE           CREATE           CREATE
-                     SAME_STACK_AND_RESOURCE  -              REFUSE_TAKEN     REFUSE_TAKEN     CREATE_IF_DELETED
-                     SAME_STACK_AND_RESOURCE  on_our_worker  SWAP             SWAP             SWAP
adopt                 SAME_STACK_AND_RESOURCE  on_our_worker  TAKE_OVER        TAKE_OVER        TAKE_OVER
retained              SAME_STACK_AND_RESOURCE  on_our_worker  REFUSE_RETAINED  REFUSE_RETAINED  REFUSE_RETAINED
adopt                 SAME_STACK_AND_RESOURCE  unfit          REFUSE_UNFIT     REFUSE_UNFIT     CREATE_IF_DELETED
retained              SAME_STACK_AND_RESOURCE  identical      REFUSE_TAKEN     REFUSE_TAKEN     REFUSE_TAKEN
derived_name          SAME_STACK_AND_RESOURCE  identical      REFUSE_UNPROVED  REFUSE_UNPROVED  CREATE_IF_DELETED
derived_name,recover  SAME_STACK_AND_RESOURCE  identical      TAKE_OVER        TAKE_OVER        TAKE_OVER
derived_name,recover  SAME_STACK_AND_RESOURCE  -              REFUSE_TAKEN     REFUSE_TAKEN     CREATE_IF_DELETED
recover               SAME_STACK_AND_RESOURCE  identical      REFUSE_TAKEN     REFUSE_TAKEN     CREATE_IF_DELETED
worker                SAME_STACK_AND_RESOURCE  -              REFUSE_UNPROVED  REFUSE_UNPROVED  CREATE_IF_DELETED
worker,recover        SAME_STACK_AND_RESOURCE  -              TAKE_OVER        TAKE_OVER        TAKE_OVER
-                     SAME_STACK_NAME          identical      REFUSE_TAKEN     REFUSE_TAKEN     CREATE_IF_DELETED
-                     SAME_STACK_NAME          on_our_worker  REFUSE_TAKEN     REFUSE_TAKEN     REFUSE_TAKEN
worker,recover        ANOTHER_STACK            identical      REFUSE_TAKEN     REFUSE_TAKEN     REFUSE_TAKEN
derived_name,recover  ANOTHER_STACK            identical      REFUSE_TAKEN     REFUSE_TAKEN     REFUSE_TAKEN
-                     ANOTHER_STACK            on_our_worker  REFUSE_TAKEN     REFUSE_TAKEN     REFUSE_TAKEN
adopt                 ANOTHER_STACK            -              TAKE_OVER        TAKE_OVER        TAKE_OVER
adopt                 ANOTHER_STACK            unfit          REFUSE_UNFIT     REFUSE_UNFIT     REFUSE_UNFIT
-                     UNRECORDED               -              REFUSE_TAKEN     REFUSE_TAKEN     REFUSE_TAKEN
-                     UNRECORDED               identical      REFUSE_TAKEN     REFUSE_TAKEN     CREATE_IF_DELETED
derived_name          UNRECORDED               identical      REFUSE_UNPROVED  REFUSE_UNPROVED  CREATE_IF_DELETED
derived_name,recover  UNRECORDED               identical      TAKE_OVER        TAKE_OVER        TAKE_OVER
"""


@pytest.mark.parametrize("row", TABLE.strip().splitlines(), ids=lambda row: "-".join(row.split()[:3]))
def test_the_table(row):
    flags, holder, trait, *decisions = row.split()
    options = CreateOptions(**dict.fromkeys(set(flags.split(",")) - {"-"}, True))
    existing = ExistingResource(Holder[holder], trait != "unfit", trait == "identical", trait == "on_our_worker")
    assert [decide(step, options, existing).name for step in Step] == decisions
