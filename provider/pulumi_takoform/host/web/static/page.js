// Pages work without this. It adds the reader's own times, and keeps each element marked data-live current.

const PATIENCE_MS = 8000;
const day = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short" });
const clock = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });

// data-own is the instant, and data-offset the minutes from UTC in which the server has shown it.
function addOwnTimes(root) {
  for (const element of root.querySelectorAll("[data-own]")) {
    const moment = new Date(element.dataset.own);
    if (-moment.getTimezoneOffset() === Number(element.dataset.offset)) continue;
    const shown = new Date(moment.getTime() + element.dataset.offset * 60_000);
    const otherDay = shown.getUTCDate() === moment.getDate() ? "" : `${day.format(moment).replace(",", "")}, `;
    element.textContent = element.dataset.words
      .replace("DAY ", otherDay)
      .replace("TIME", clock.format(moment));
    element.removeAttribute("hidden");
  }
}

// What the server last sent for each live element. One that has not changed is left alone, with its selection.
const sent = new Map([...document.querySelectorAll("[data-live]")].map((live) => [live.id, live.innerHTML]));

function takeFrom(fresh) {
  for (const [id, before] of sent) {
    const html = fresh.getElementById(id).innerHTML;
    if (html === before) continue;
    sent.set(id, html);
    const live = document.getElementById(id);
    const focused = live.contains(document.activeElement) && document.activeElement.id;
    live.replaceChildren(...fresh.getElementById(id).childNodes);
    addOwnTimes(live);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  document.title = fresh.title;
  document.body.dataset.every = fresh.body.dataset.every;
}

let currentAt = new Date();
let timer;

function sayStale(stale) {
  document.body.classList.toggle("is-stale", stale);
  document.querySelector("#stale .notice").hidden = !stale;
  document.getElementById("current-at").textContent = `${day.format(currentAt)}, ${clock.format(currentAt)}`;
}

async function refresh() {
  if (document.hidden) return;
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    // The session has ended, or the trigger is gone.
    if (reply.redirected || reply.headers.has("Takoform-Cron-Refused")) return location.reload();
    if (!reply.ok) throw new Error(reply.statusText);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    // The first trigger has come, or the last has gone.
    if (![...sent.keys()].every((id) => fresh.getElementById(id))) return location.reload();
    takeFrom(fresh);
    currentAt = new Date();
    sayStale(false);
  } catch {
    sayStale(true);
  }
  refreshLater();
}

function refreshLater() {
  clearTimeout(timer);
  timer = setTimeout(refresh, document.body.dataset.every * 1000);
}

addOwnTimes(document);
document.querySelector("[data-origin]")?.replaceChildren(location.origin); // A proxy may have hidden it from the host.
if (document.body.dataset.every) {
  refreshLater();
  document.addEventListener("visibilitychange", refresh);
}

// A double click must not start two runs.
let submitted = false;
addEventListener("pageshow", () => (submitted = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (submitted) event.preventDefault();
  submitted = true;
  setTimeout(() => (submitted = false), PATIENCE_MS);
});
