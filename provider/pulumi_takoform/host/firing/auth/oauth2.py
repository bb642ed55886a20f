"""Fetch a token by OAuth 2's grant of client credentials: RFC 6749, section 4.4."""

import base64
from urllib.parse import quote_plus

from pulumi_takoform.form.auth import OAuth2Client
from pulumi_takoform.host.firing.auth.token_servers import Token, TokenServers, token_in


async def fetch(servers: TokenServers, client: OAuth2Client) -> Token:
    form = {"grant_type": "client_credentials", "scope": client.scope, "audience": client.audience}
    headers = {}
    # Section 2.3.1 has both parts form-encoded before they are joined.
    basic = base64.b64encode(f"{quote_plus(client.client_id)}:{quote_plus(client.client_secret)}".encode()).decode()
    if client.secret_in == "body":
        form |= {"client_id": client.client_id, "client_secret": client.client_secret}
    else:
        headers["Authorization"] = f"Basic {basic}"
    secrets = [client.client_secret, quote_plus(client.client_secret), basic]
    answer = await servers.post_form(client.token_url, form, headers, secrets)
    return token_in(answer, "access_token", client.token_url, answer.get("expires_in"))
