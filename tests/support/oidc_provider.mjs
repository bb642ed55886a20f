// npm's oidc-provider, with one client that has the grant client_credentials, and one that may introspect its tokens.
// It keeps tokens in memory, so a restart revokes them. Usage: node oidc_provider.mjs PACKAGE_URL PORT SECRET SECONDS
const [packageUrl, port, secret, seconds] = process.argv.slice(2);
const { default: Provider } = await import(packageUrl);

const machine = { redirect_uris: [], response_types: [], grant_types: ["client_credentials"] };
new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    { ...machine, client_id: "cron", client_secret: secret, scope: "jobs" },
    { ...machine, client_id: "service", client_secret: "the-services-secret" },
  ],
  scopes: ["jobs"],
  features: { clientCredentials: { enabled: true }, introspection: { enabled: true, allowedPolicy: () => true } },
  ttl: { ClientCredentials: Number(seconds) },
}).listen(Number(port), "127.0.0.1");
