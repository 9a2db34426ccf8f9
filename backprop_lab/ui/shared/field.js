// The labelled fields of a form: a text box, a drop-down or a group of checkboxes.

import { h, select } from "./html.js";

/** @import { Content, Options } from "./html.js" */

/**
 * @typedef {object} FieldState
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {string} value
 * @property {Options | null} options the choices of a drop-down, or null for a text box
 * @property {[name: string, on: boolean][]} [switches] checkboxes that replace the text box
 */

/** @type {(state: FieldState, onChange: (text: string) => unknown) => Content} */
export function field({ name, label, hint, value, options }, onChange) {
  const control = options
    ? select(label, options, value, onChange)
    : h("input", { type: "text", value, onchange: (event) => onChange(event.currentTarget.value) });
  const parts = [h("span", {}, label), control, h("small", {}, hint)];
  return h("label", { key: name, class: "bl-field", "data-key": name }, parts);
}

/** @type {(label: string, boxes: Content, hint?: string) => Content} */
export function checkboxGroup(label, boxes, hint) {
  return h("div", { class: "bl-field bl-switches", role: "group", "aria-label": label }, [
    h("span", {}, label),
    h("div", {}, boxes),
    hint !== undefined && h("small", {}, hint),
  ]);
}
