// A route that knows nothing of its scheduler: CRON_SECRET=... node server.mjs [PORT]
import { createHash, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";

const secret = process.env.CRON_SECRET;
if (!secret) throw new Error("Set CRON_SECRET.");

const hash = (text) => createHash("sha256").update(text).digest();
const isAuthorized = (request) => timingSafeEqual(hash(request.headers.authorization ?? ""), hash(`Bearer ${secret}`));

createServer((request, response) => {
  const [path, query] = request.url.split("?");
  if (request.method !== "GET" || path !== "/api/cron/digest") return response.writeHead(404).end("Not found");
  if (!isAuthorized(request)) return response.writeHead(401).end("Unauthorized");

  console.log(`sending ${Number(new URLSearchParams(query).get("batch"))} digests`);
  response.end("OK");
}).listen(Number(process.argv[2] ?? 3000), "127.0.0.1");
