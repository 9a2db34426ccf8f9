// Makes the page match a description. Elements are kept and updated, so that focus, hover and a
// half-finished click all survive the next frame.

/** @import { Content, Description, Item } from "./html.js" */

/**
 * What is remembered of an element from one frame to the next.
 * @typedef {object} Drawn
 * @property {string} tag
 * @property {Description["attributes"]} attributes
 * @property {(event: Event) => void} listener
 * @property {boolean} typing the user has changed its value, and has not finished
 * @property {number} waiting how many of its handlers are under way
 */

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "g", "line", "circle", "rect", "text", "tspan", "path", "title"]);
const NOT_ATTRIBUTES = new Set(["key", "after", "value", "checked"]);

/** @type {WeakMap<Node, Drawn>} */
const drawnAs = new WeakMap();

/** @type {(parent: Element, content: Content, redraw: () => void) => void} */
export function patch(parent, content, redraw) {
  const items = flatten(content, []);
  items.forEach((item, index) => {
    const node = parent.childNodes[index];
    if (item === false || item == null) {
      patchText(parent, node, "");
    } else if (typeof item === "object") {
      patchElement(parent, node, item, redraw);
    } else {
      patchText(parent, node, String(item));
    }
  });
  while (parent.childNodes.length > items.length) parent.lastChild?.remove();
}

// Lets the described value replace what the user has half typed.
/** @param {Element} element */
export function endTyping(element) {
  const drawn = drawnAs.get(element);
  if (drawn) drawn.typing = false;
}

/** @type {(content: Content, items: Item[]) => Item[]} */
function flatten(content, items) {
  if (Array.isArray(content)) {
    for (const each of content) flatten(each, items);
  } else {
    items.push(/** @type {Item} */ (content));
  }
  return items;
}

/** @type {(parent: Element, old: ChildNode | undefined, made: Node) => void} */
function place(parent, old, made) {
  if (old) {
    old.replaceWith(made);
  } else {
    parent.append(made);
  }
}

/** @type {(parent: Element, node: ChildNode | undefined, text: string) => void} */
function patchText(parent, node, text) {
  if (!(node instanceof Text)) {
    place(parent, node, new Text(text));
  } else if (node.data !== text) {
    node.data = text;
  }
}

/** @type {(parent: Element, node: ChildNode, wanted: Description, redraw: () => void) => void} */
function patchElement(parent, node, { tag, attributes, children }, redraw) {
  let element = /** @type {Element} */ (node);
  let drawn = drawnAs.get(node);
  if (drawn?.tag !== tag || drawn.attributes.key !== attributes.key) {
    element = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
    drawn = track(element, tag, redraw);
    place(parent, node, element);
  }
  const oldAlert = drawn.attributes.role === "alert" && element.textContent;
  setAttributes(element, drawn, attributes);
  patch(element, children, redraw);
  // On a long page, a message may be far from the control that caused it.
  if (attributes.role === "alert" && element.textContent !== oldAlert) {
    element.scrollIntoView({ block: "nearest" });
  }
  // Python's value wins, but not while the user is still typing, dragging or being answered.
  if (!drawn.typing && !drawn.waiting) setValue(/** @type {HTMLInputElement} */ (element), drawn);
  attributes.after?.(element);
}

/** @type {(element: Element, tag: string, redraw: () => void) => Drawn} */
function track(element, tag, redraw) {
  /** @type {Drawn} */
  const drawn = { tag, attributes: {}, listener, typing: false, waiting: 0 };

  /** @param {Event} event */
  async function listener(event) {
    drawn.waiting += 1;
    await drawn.attributes[`on${event.type}`]?.(event);
    drawn.waiting -= 1;
    redraw();
  }

  if (tag === "input" || tag === "textarea") {
    element.addEventListener("input", () => {
      drawn.typing = true;
    });
    element.addEventListener("change", () => endTyping(element));
    element.addEventListener("blur", () => endTyping(element));
    element.addEventListener("keydown", (event) => onEnter(/** @type {KeyboardEvent} */ (event)));
  }
  drawnAs.set(element, drawn);
  return drawn;
}

// Inside a cell, JupyterLab cancels what Enter would do in a box. So it is done here, everywhere.
/** @param {KeyboardEvent} event */
function onEnter(event) {
  const box = /** @type {HTMLInputElement} */ (event.currentTarget);
  if (event.key !== "Enter" || event.isComposing || box.type !== "text") return;
  event.preventDefault();
  if (drawnAs.get(box)?.typing) box.dispatchEvent(new Event("change"));
  box.form?.requestSubmit();
}

/** @type {(element: Element, drawn: Drawn, attributes: Description["attributes"]) => void} */
function setAttributes(element, drawn, attributes) {
  const before = drawn.attributes;
  drawn.attributes = attributes;
  for (const name in { ...before, ...attributes }) {
    const value = attributes[name];
    if (value === before[name] || NOT_ATTRIBUTES.has(name)) continue;
    if (name.startsWith("on")) {
      if (!before[name]) element.addEventListener(name.slice(2), drawn.listener);
    } else if (value === false || value == null) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
}

/** @type {(control: HTMLInputElement, drawn: Drawn) => void} */
function setValue(control, { tag, attributes }) {
  // Until it is given one, an option reports its text as its value.
  if ("value" in attributes && (tag === "option" || control.value !== String(attributes.value))) {
    control.value = attributes.value;
  }
  if ("checked" in attributes) control.checked = attributes.checked;
}
