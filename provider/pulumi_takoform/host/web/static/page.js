// Pages work without this. It adds the reader's own times, and keeps a page current.

import { keepingPlace, update } from "./updating.js";

const PATIENCE_MS = 8000;
const day = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short" });
const clock = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });

// data-own is the instant, and data-offset the minutes from UTC in which the server has shown it.
// In data-words, DATE is always filled in, and DAY only if it differs from the one shown.
function addOwnTimes(root) {
  for (const element of root.querySelectorAll("[data-own]")) {
    const moment = new Date(element.dataset.own);
    if (-moment.getTimezoneOffset() === Number(element.dataset.offset)) continue;
    const shown = new Date(moment.getTime() + element.dataset.offset * 60_000);
    const date = `${day.format(moment).replace(",", "")}, `;
    element.textContent = element.dataset.words
      .replace("DATE ", date)
      .replace("DAY ", shown.getUTCDate() === moment.getDate() ? "" : date)
      .replace("TIME", clock.format(moment));
    element.removeAttribute("hidden");
  }
}

let currentAt = new Date();
let timer;

function sayStale() {
  document.body.classList.add("is-stale");
  document.querySelector("#stale .notice").hidden = false;
  document.getElementById("current-at").textContent = `${day.format(currentAt)}, ${clock.format(currentAt)}`;
}

async function refresh() {
  if (document.hidden) return;
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    // The session has ended, or the trigger is gone.
    if (new URL(reply.url).pathname === "/sign-in" || reply.headers.has("Takoform-Cron-Refused")) {
      return location.reload();
    }
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    // A proxy's own page can have any status.
    if (!reply.ok || !fresh.body.dataset.every) throw new Error("That is not the host's page.");
    addWhatTheBrowserKnows(fresh);
    keepingPlace(() => update(document.body, fresh.body));
    document.title = fresh.title;
    currentAt = new Date();
  } catch {
    keepingPlace(sayStale);
  }
  refreshLater();
}

function addWhatTheBrowserKnows(page) {
  addOwnTimes(page);
  page.querySelector("[data-origin]")?.replaceChildren(location.origin); // A proxy may have hidden it from the host.
}

function refreshLater() {
  clearTimeout(timer);
  timer = setTimeout(refresh, document.body.dataset.every * 1000);
}

addWhatTheBrowserKnows(document);
if (document.body.dataset.every) {
  refreshLater();
  document.addEventListener("visibilitychange", refresh);
}

// Back can bring a page with what was typed into it later. Its search must be the one that it shows.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  document.getElementById("search")?.reset();
  document.getElementById("spaces")?.removeAttribute("open");
  if (document.body.dataset.every) refresh();
});

// The menu of spaces closes as a menu does, and a choice in it keeps the search that has been typed.
const openMenu = () => document.querySelector("#spaces[open]");
for (const type of ["click", "focusin"]) {
  addEventListener(type, ({ target }) => target.closest?.("#spaces") || openMenu()?.removeAttribute("open"));
}
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !openMenu()) return;
  openMenu().querySelector("summary").focus();
  openMenu().open = false;
});
addEventListener("click", ({ target }) => {
  const choice = target.closest?.("#spaces a");
  if (!choice) return;
  const address = new URL(choice.href);
  const typed = document.getElementById("search").elements.q.value;
  if (typed) address.searchParams.set("q", typed);
  else address.searchParams.delete("q");
  choice.href = address;
});

// A double click must not start two runs.
let submitted = false;
addEventListener("pageshow", () => (submitted = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (submitted) event.preventDefault();
  submitted = true;
  setTimeout(() => (submitted = false), PATIENCE_MS);
});
