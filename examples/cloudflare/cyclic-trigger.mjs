// Let a module Worker answer the cyclic trigger protocol, by running its own `scheduled` handler.
// Set the token with `wrangler secret put CRON_TOKEN`. Until then, every call is refused.

const PATH = "/.well-known/cyclic-trigger/go";

// A call does not say which trigger sent it, so `cron` is what the handler reads as `controller.cron`.
export function withCyclicTrigger(worker, cron = "") {
  return {
    ...worker,
    async fetch(request, env, ctx) {
      if (new URL(request.url).pathname !== PATH) {
        return worker.fetch ? worker.fetch(request, env, ctx) : new Response("Not found", { status: 404 });
      }
      if (!(await hasToken(request, env.CRON_TOKEN))) return fault("The token is wrong or missing.");
      if (request.method !== "POST") return fault("Send a POST.");
      if (!/^\s*\{\s*\}\s*$/.test(await request.text())) return fault("Send the body {}.");

      const errors = await runScheduled(worker, cron, env, ctx);
      errors.forEach((error) => console.error(error)); // An error's text may hold a secret, so it stays in the log.
      return errors.length ? fault("The scheduled handler failed. See the Worker's log.") : Response.json({});
    },
  };
}

// Run the handler, wait for all that it passes to `waitUntil`, and return the errors.
async function runScheduled(worker, cron, env, ctx) {
  const pending = [];
  const errors = [];
  const waitUntil = (work) => {
    const settled = Promise.resolve(work).catch((error) => errors.push(error));
    pending.push(settled);
    ctx.waitUntil(settled);
  };
  const controller = { cron, scheduledTime: Date.now() - (Date.now() % 60_000), noRetry() {} };
  const context = { waitUntil, passThroughOnException() {}, props: ctx.props, exports: ctx.exports };
  waitUntil(Promise.resolve().then(() => worker.scheduled(controller, env, context)));
  while (pending.length) await pending.shift();
  return errors;
}

async function hasToken(request, token) {
  const hash = (text) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const [given, wanted] = await Promise.all([request.headers.get("Authorization") ?? "", `Bearer ${token}`].map(hash));
  return Boolean(token) && crypto.subtle.timingSafeEqual(given, wanted);
}

const fault = (text) => Response.json({ fault: text });
