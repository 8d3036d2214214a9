// Elements are built from nodes and never from markup, so an article's text stays text.

export const $ = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// The attribute of an element that shows a span of the article, by which a copy of it is checked.
export const spanning = ({ start, end }) => ({ "data-span": JSON.stringify({ start, end }) });

export function fill(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

// A live region reads out every change, also one to the same words.
export function fillIfNew(element, ...children) {
  const next = el("div", {}, children);
  if (next.textContent !== element.textContent) fill(element, [...next.childNodes]);
}

// Drawing replaces elements. The one that has the same `data-key` afterwards takes over the focus.
export function keepingFocus(draw, fallback) {
  const before = document.activeElement;
  draw();
  if (!before || before === document.body || before.getClientRects().length) return;
  (byKey(before.dataset.key) ?? fallback())?.focus({ preventScroll: true });
}

export function byKey(key) {
  return key ? document.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}
