// One setting with its label: a box, a drop-down or a row of switches.

import { h, select } from "./html.js";

/** @import { Content, Options } from "./html.js" */

/**
 * @typedef {object} FieldState
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {string} value
 * @property {Options | null} options
 * @property {[name: string, on: boolean][]} [switches] one for each input, in place of the box
 */

/** @type {(state: FieldState, set: (text: string) => unknown) => Content} */
export function field({ name, label, hint, value, options }, set) {
  const control = options
    ? select(label, options, value, set)
    : h("input", { type: "text", value, onchange: (event) => set(event.currentTarget.value) });
  const parts = [h("span", {}, label), control, h("small", {}, hint)];
  return h("label", { key: name, class: "bl-field", "data-key": name }, parts);
}

/** @type {(state: FieldState, set: (name: string, on: boolean) => unknown) => Content} */
export function switchesField({ label, hint, switches = [] }, set) {
  const boxes = switches.map(([name, checked]) => {
    const box = h("input", {
      type: "checkbox",
      checked,
      onchange: (event) => set(name, event.currentTarget.checked),
    });
    return h("label", {}, box, name);
  });
  return h("div", { class: "bl-field bl-switches", role: "group", "aria-label": label }, [
    h("span", {}, label),
    h("div", {}, boxes),
    h("small", {}, hint),
  ]);
}
