// Descriptions of what should be on the page; patch.js makes the page match them.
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
 * Two attributes that HTML does not have.
 * @template E
 * @typedef {object} Hooks
 * @property {string} [key] the element is made anew when this changes
 * @property {(element: E) => void} [after] called each time that it has been drawn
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
 * What is false or missing shows nothing, but holds its place for when it is there.
 * @typedef {Description | string | number | false | null | undefined} Item
 */
/** @typedef {Item | { [index: number]: Content, length: number }} Content */

/** @typedef {[value: string | number, text: string | number][]} Options */

/**
 * @template {keyof Elements} Tag
 * @param {Tag} tag
 * @param {Attributes<Elements[Tag]>} attributes
 * @param {Content[]} children
 * @returns {Description}
 */
export function h(tag, attributes, ...children) {
  return { tag, attributes, children };
}

// From { lit: true, chosen: false } to "lit".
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
 * @param {(choice: string) => unknown} pick
 */
export function select(label, options, value, pick) {
  return h(
    "select",
    { "aria-label": label, value, onchange: (event) => pick(event.currentTarget.value) },
    options.map(([key, text]) => h("option", { value: String(key) }, text)),
  );
}

// Controls side by side, on as many lines as they need.
/** @param {Content[]} children */
export function controlRow(...children) {
  return h("div", { class: "bl-group bl-wrap" }, children);
}
