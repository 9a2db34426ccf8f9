// This widget draws the bar under the controls, which lists a tab's pages or an update's phases.

import { button, classes, h, select } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { FieldState } from "../shared/field.js" */
/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<BarState>} Ui */

/**
 * @typedef {object} BarState
 * @property {string} [label]
 * @property {Control[]} [pills]
 * @property {boolean} [is_numbered]
 * @property {Control} [show_all]
 * @property {FieldState[]} [fields] the settings that decide how the matrices are written
 */

// With more phases than this, the buttons are drawn compactly.
const MOST_NAMED = 9;

/** @type {(state: BarState, ui: Ui) => Content} */
function view({ label, pills, is_numbered = false, show_all, fields = [] }, ui) {
  if (!pills) return [];
  const buttons = pills.map((control, i) => pill(control, is_numbered && `${i + 1}`, ui));
  const kinds = { "bl-pills": true, numbered: is_numbered, many: pills.length > MOST_NAMED };
  const menus = fields.map((field) => menu(field, ui));
  return [
    h("div", { class: classes(kinds), role: "group", "aria-label": label }, buttons),
    h("div", { class: "bl-pills" }, menus, show_all && pill(show_all, false, ui)),
  ];
}

/** @type {(control: Control, number: string | false, ui: Ui) => Content} */
function pill({ label, request, pressed }, number, ui) {
  return button([number, h("span", {}, number && " ", label)], () => ui.ask(...request), {
    "aria-pressed": String(pressed),
    "aria-label": number && `${number} ${label}`,
    title: number && label,
  });
}

/** @type {(field: FieldState, ui: Ui) => Content} */
function menu({ name, label, options, value }, ui) {
  // Only the start of each label fits here. The menu of settings shows the whole label.
  const names = (options ?? []).map(([key, text]) => [key, String(text).split(":")[0]]);
  const brief = /** @type {[string, string][]} */ (names);
  const choice = select(label, brief, value, (text) => ui.ask("type_setting", name, text));
  return h("label", {}, `${label} `, choice);
}

export default widget({ view });
