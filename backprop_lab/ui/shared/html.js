// Functions that describe HTML as plain objects. patch.js makes the page match a description.
// Text only ever goes into text nodes, so nothing from a user's file can become markup.

/** @typedef {HTMLElementTagNameMap & SVGElementTagNameMap} Elements */
/** @typedef {HTMLElementEventMap} Events */

/**
 * The widget is drawn again once a handler, or the promise that it returns, has finished.
 * @template E
 * @typedef {{ [T in keyof Events as `on${T}`]?: (event: Events[T] & On<E>) => unknown }} Handlers
 */

/**
 * @template E
 * @typedef {{ currentTarget: E }} On
 */

/**
 * These two attributes are instructions to patch.js, and are not put on the page.
 * @template E
 * @typedef {object} Hooks
 * @property {string} [key] the element is replaced when its key changes
 * @property {(element: E) => void} [after] called after each redraw of the element
 */

/**
 * @template E
 * @typedef {Handlers<E> & Hooks<E> & Record<string, unknown>} Attributes
 */

/**
 * @typedef {object} Description
 * @property {string} tag
 * @property {Record<string, any>} attributes
 * @property {Content[]} children
 */

/**
 * False, null and undefined show nothing, but keep their position among their siblings.
 * @typedef {Description | string | number | false | null | undefined} Item
 */
/** @typedef {Item | { [index: number]: Content, length: number }} Content */
/** @typedef {[value: string | number, text: string | number][]} Options */

/**
 * Describes one element, as in h("p", { class: "bl-note" }, "Hello").
 * @template {keyof Elements} Tag
 * @param {Tag} tag
 * @param {Attributes<Elements[Tag]>} attributes
 * @param {Content[]} children
 * @returns {Description}
 */
export function h(tag, attributes, ...children) {
  return { tag, attributes, children };
}

// Turns { lit: true, chosen: false } into "lit".
/** @param {Record<string, boolean>} flags */
export function classes(flags) {
  const names = Object.keys(flags).filter((name) => flags[name]);
  return names.join(" ");
}

/**
 * @param {Content} label
 * @param {Handlers<HTMLButtonElement>["onclick"]} onclick
 * @param {Attributes<HTMLButtonElement>} attributes
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} label
 * @param {Options} options
 * @param {string | number | undefined} value
 * @param {(choice: string) => unknown} onChange
 */
export function select(label, options, value, onChange) {
  return h(
    "select",
    { "aria-label": label, value, onchange: (event) => onChange(event.currentTarget.value) },
    options.map(([key, text]) => h("option", { value: String(key) }, text)),
  );
}

// Puts controls side by side, and wraps them onto more lines if needed.
/** @param {Content[]} children */
export function controlRow(...children) {
  return h("div", { class: "bl-group bl-wrap" }, children);
}

// Takes the same arguments as `select`, and shows the label in front of the drop-down.
/** @type {typeof select} */
export function labelledSelect(label, options, value, onChange) {
  return h("label", {}, `${label} `, select(label, options, value, onChange));
}

/** @type {(checked: boolean, onChange: (checked: boolean) => unknown) => Content} */
export function checkbox(checked, onChange) {
  return h("input", {
    type: "checkbox",
    checked,
    onchange: (event) => onChange(event.currentTarget.checked),
  });
}

/**
 * Describes a text box that reports every keystroke.
 * @param {string} value
 * @param {(text: string) => unknown} onInput
 * @param {Attributes<HTMLInputElement>} attributes
 */
export function textInput(value, onInput, attributes) {
  return h("input", {
    type: "text",
    value,
    oninput: (event) => onInput(event.currentTarget.value),
    ...attributes,
  });
}

/** @param {string | false | undefined} message */
export function errorMessage(message) {
  return message && h("p", { class: "bl-fault", role: "alert" }, message);
}

// While this element is on the page, the app asks for confirmation before its tab is closed.
export function unsavedWorkMarker() {
  return h("span", { "data-unkept": true, hidden: true });
}

// Turns "w_ij" into a w with the subscript ij.
/** @param {string} formula */
export function withSubscripts(formula) {
  const parts = formula.split(/_(\w+)/); // the parts at odd indices are subscripts
  return parts.map((text, i) => (i % 2 ? h("sub", {}, text) : text));
}
