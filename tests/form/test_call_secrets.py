import html
import json
from urllib.parse import quote

import pytest

from pulumi_takoform.form.call_secrets import CallSecrets

TOKEN = 'a+b/"c"<d>=e&f'
SECRETS = CallSecrets(TOKEN, {"X-Env": "prod"})


@pytest.mark.parametrize("echo", [TOKEN, TOKEN[:9], json.dumps(TOKEN)[1:-1], quote(TOKEN, safe=""), html.escape(TOKEN)])
def test_an_echo_is_cut_out_however_it_is_spelt(echo):
    assert SECRETS.cut_from(f"{echo}: not {echo}{echo}.") == "[secret]: not [secret]."


def test_a_short_value_is_cut_only_as_a_word():
    assert SECRETS.cut_from("No product in env_prod") == "No product in env_[secret]"


def test_they_have_no_telling_repr():
    assert "prod" not in repr(SECRETS)
