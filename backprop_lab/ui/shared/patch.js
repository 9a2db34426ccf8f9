// Makes the page match a description from html.js. Existing elements are updated and not replaced,
// so that the focus, the hover and a half-finished click all survive a redraw.

/** @import { Content, Description, Item } from "./html.js" */

/**
 * What is remembered about an element from one redraw to the next.
 * @typedef {object} Rendered
 * @property {string} tag
 * @property {Description["attributes"]} attributes
 * @property {(event: Event) => void} listener
 * @property {boolean} isTyping whether the user has changed the value and not yet finished
 * @property {number} runningHandlers how many of the element's event handlers are still running
 */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "g", "line", "circle", "rect", "text", "tspan", "path", "title"]);
const NOT_ATTRIBUTES = new Set(["key", "after", "value", "checked"]);

/** @type {WeakMap<Node, Rendered>} */
const records = new WeakMap();

/** @type {(parent: Element, content: Content, redraw: () => void) => void} */
export function patch(parent, content, redraw) {
  const items = /** @type {Item[]} */ (/** @type {unknown[]} */ ([content]).flat(Infinity));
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

// Lets the next redraw replace the text that the user has partly typed.
/** @param {Element} element */
export function endTyping(element) {
  const record = records.get(element);
  if (record) record.isTyping = false;
}

/** @type {(parent: Element, old: ChildNode | undefined, replacement: Node) => void} */
function replaceOrAppend(parent, old, replacement) {
  if (old) {
    old.replaceWith(replacement);
  } else {
    parent.append(replacement);
  }
}

/** @type {(parent: Element, node: ChildNode | undefined, text: string) => void} */
function patchText(parent, node, text) {
  if (!(node instanceof Text)) {
    replaceOrAppend(parent, node, new Text(text));
  } else if (node.data !== text) {
    node.data = text;
  }
}

/** @type {(parent: Element, node: ChildNode, wanted: Description, redraw: () => void) => void} */
function patchElement(parent, node, { tag, attributes, children }, redraw) {
  let element = /** @type {Element} */ (node);
  let record = records.get(node);
  if (record?.tag !== tag || record.attributes.key !== attributes.key) {
    element = SVG_TAGS.has(tag)
      ? document.createElementNS(SVG_NAMESPACE, tag)
      : document.createElement(tag);
    record = track(element, tag, redraw);
    replaceOrAppend(parent, node, element);
  }
  const oldAlert = record.attributes.role === "alert" && element.textContent;
  setAttributes(element, record, attributes);
  patch(element, children, redraw);
  // On a long page, a message may be far from the control that caused it.
  if (attributes.role === "alert" && element.textContent !== oldAlert) {
    element.scrollIntoView({ block: "nearest" });
  }
  // Python's value is not written while the user is typing, dragging or waiting for an answer.
  if (!record.isTyping && !record.runningHandlers) {
    setValue(/** @type {HTMLInputElement} */ (element), record);
  }
  attributes.after?.(element);
}

/** @type {(element: Element, tag: string, redraw: () => void) => Rendered} */
function track(element, tag, redraw) {
  /** @type {Rendered} */
  const record = { tag, attributes: {}, listener, isTyping: false, runningHandlers: 0 };

  /** @param {Event} event */
  async function listener(event) {
    record.runningHandlers += 1;
    await record.attributes[`on${event.type}`]?.(event);
    record.runningHandlers -= 1;
    redraw();
  }

  if (tag === "input" || tag === "textarea") {
    element.addEventListener("input", () => {
      record.isTyping = true;
    });
    element.addEventListener("change", () => endTyping(element));
    element.addEventListener("blur", () => endTyping(element));
    element.addEventListener("keydown", (event) => onEnter(/** @type {KeyboardEvent} */ (event)));
  }
  records.set(element, record);
  return record;
}

// In a notebook, JupyterLab cancels the default action of Enter in a text box, so this handler
// performs that action instead.
/** @param {KeyboardEvent} event */
function onEnter(event) {
  const box = /** @type {HTMLInputElement} */ (event.currentTarget);
  if (event.key !== "Enter" || event.isComposing || box.type !== "text") return;
  event.preventDefault();
  if (records.get(box)?.isTyping) box.dispatchEvent(new Event("change"));
  box.form?.requestSubmit();
}

/** @type {(element: Element, record: Rendered, attributes: Description["attributes"]) => void} */
function setAttributes(element, record, attributes) {
  const previous = record.attributes;
  record.attributes = attributes;
  for (const name in { ...previous, ...attributes }) {
    const value = attributes[name];
    if (value === previous[name] || NOT_ATTRIBUTES.has(name)) continue;
    if (name.startsWith("on")) {
      if (!previous[name]) element.addEventListener(name.slice(2), record.listener);
    } else if (value === false || value == null) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
}

/** @type {(control: HTMLInputElement, record: Rendered) => void} */
function setValue(control, { tag, attributes }) {
  // An option without a value reports its text as its value, so its value is always set.
  if ("value" in attributes && (tag === "option" || control.value !== String(attributes.value))) {
    control.value = attributes.value;
  }
  if ("checked" in attributes) control.checked = attributes.checked;
}
