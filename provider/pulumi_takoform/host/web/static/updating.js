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

// Make a change. If the focused element was in view, it stays there, clear of the banner, with the focus.
export function keepingPlace(change) {
  const focused = document.activeElement === document.body ? null : document.activeElement;
  const before = focused?.getBoundingClientRect();
  change();
  const banner = document.getElementById("stale").offsetHeight;
  document.documentElement.style.scrollPaddingTop = `${banner + 8}px`;
  if (!focused) return;
  const successor = focused.isConnected ? focused : document.getElementById(focused.id);
  (successor ?? document.getElementById("main")).focus({ preventScroll: true });
  if (successor?.id !== "main" && successor && before.bottom > 0 && before.top < innerHeight) {
    successor.scrollIntoView({ block: "nearest" });
  }
}
