"""Run `takoform-cron` in this process, through its real entry point."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

import pytest

from pulumi_takoform.cli import main


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def takoform_cron(*arguments, stdin=b"", terminal=False, **environment):
    out, err = io.StringIO(), io.StringIO()
    typed = io.TextIOWrapper(io.BytesIO(stdin))
    typed.isatty = err.isatty = lambda: terminal
    with (
        mock.patch.object(sys, "argv", ["takoform-cron", *map(str, arguments)]),
        mock.patch.object(sys, "stdin", typed),
        mock.patch.dict(os.environ, environment),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit_,
    ):
        main()
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return Ran(exit_.value.code, out.getvalue(), err.getvalue())
