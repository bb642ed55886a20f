"""A test with no mark of cost runs in `make quick`, so it must fail if it reaches for anything costly."""

import sys

import pytest

from scripts import chromium, sandbox
from scripts.postgres import running_postgres

COSTLY = {
    "pulumi": sandbox.pulumi_environment,
    "postgresql": lambda folder: running_postgres().__enter__(),
    "the browser": lambda folder: chromium.browser().__enter__(),
    "a server": lambda folder: sandbox.server([sys.executable, "-V"], sandbox.free_port(), folder / "log"),
}


@pytest.mark.parametrize("what", COSTLY)
def test_an_unmarked_test_cannot_use(what, tmp_path):
    with pytest.raises(pytest.fail.Exception, match=f"must not use {what}"):
        COSTLY[what](tmp_path)
