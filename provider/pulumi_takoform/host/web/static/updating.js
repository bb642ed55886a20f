// Change a page into a newer one by touching only what differs, so that focus, selection and typing are kept.

export function update(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  updateAttributes(node, fresh);
  if (node.isEqualNode(fresh)) return;

  // A child is paired by its id, or else with the next one of its kind that has none.
  const unpaired = new Map();
  for (const child of node.childNodes) unpaired.set(keyOf(child), [...(unpaired.get(keyOf(child)) ?? []), child]);
  const wanted = [...fresh.childNodes].map((freshChild) => {
    const child = unpaired.get(keyOf(freshChild))?.shift();
    if (child) update(child, freshChild);
    return child ?? freshChild;
  });
  for (const child of [...unpaired.values()].flat()) child.remove();
  arrange(node, wanted);
}

function keyOf(node) {
  return `${node.nodeName}#${node.id ?? ""}`;
}

function updateAttributes(element, fresh) {
  for (const name of element.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") element.removeAttribute(name); // The reader opened that.
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

// A node that is moved loses its focus and selection. So the one that has them stays, and the others go round it.
function arrange(parent, wanted) {
  const present = [...parent.childNodes];
  if (present.length === wanted.length && present.every((child, place) => child === wanted[place])) return;
  const inUse = getSelection().isCollapsed ? document.activeElement : getSelection().anchorNode;
  const place = wanted.findIndex((child) => child.contains(inUse));
  if (place < 0) return parent.replaceChildren(...wanted);
  wanted[place].before(...wanted.slice(0, place));
  wanted[place].after(...wanted.slice(place + 1));
}

// Make a change, and keep what the reader was looking at, and the focus, where they were.
export function keepingPlace(change) {
  const focused = document.activeElement === document.body ? null : document.activeElement;
  const focusWasInView = focused && isInView(focused);
  const nearby = focused ? rowsByDistance(focused) : [];
  const landmarks = [...document.querySelectorAll("main [id]")].filter(isInView).map((one) => [one, topOf(one)]);
  change();
  document.documentElement.style.scrollPaddingTop = `${document.getElementById("stale").offsetHeight + 8}px`;
  if (scrollY > 0) scrollBy(0, usualShift(landmarks));
  if (!focused) return;
  const successor = focused.isConnected
    ? focused
    : (document.getElementById(focused.id) ?? nearby.find((link) => link.isConnected));
  (successor ?? document.getElementById("main")).focus({ preventScroll: true });
  if (successor && successor.id !== "main" && focusWasInView) successor.scrollIntoView({ block: "nearest" });
}

function topOf(element) {
  return element.getBoundingClientRect().top;
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// The median, since one row that moves to the top of the list must not take the view with it.
function usualShift(landmarks) {
  const staying = landmarks.filter(([element, top]) => element.isConnected && top >= 0);
  const shifts = staying.map(([element, top]) => topOf(element) - top).sort((a, b) => a - b);
  return shifts[Math.floor(shifts.length / 2)] ?? 0;
}

// The first link of each row that stands beside this element's, the nearest first.
function rowsByDistance(element) {
  const row = element.closest("tr, li, .day");
  const rows = [...(row?.parentElement.children ?? [])];
  const distance = (other) => Math.abs(rows.indexOf(other) - rows.indexOf(row) - 0.25);
  const inOrder = rows.toSorted((a, b) => distance(a) - distance(b));
  return inOrder.map((other) => other.querySelector("a, summary")).filter(Boolean);
}
