import { withCyclicTrigger } from "./cyclic-trigger.mjs";

// The Worker as it was, with its default export wrapped.
export default withCyclicTrigger({
  async scheduled(controller, env, ctx) {
    ctx.waitUntil(sendReport(new Date(controller.scheduledTime), env));
  },
});

async function sendReport(day, env) {
  const reply = await fetch(env.REPORT_WEBHOOK, { method: "POST", body: `The report of ${day.toISOString()}` });
  if (!reply.ok) throw new Error(`${env.REPORT_WEBHOOK} answered ${reply.status}`);
}
