// The foot of the screen: what is happening, what this phase does, or what is wrong with the run.

import { button, h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<StripState>} Ui */

/**
 * @typedef {object} StripState
 * @property {Line[]} lines
 * @property {boolean} live a screen reader may read it out
 */

/**
 * @typedef {object} Line
 * @property {string} tone error, bad, good, phase or prompt; or empty
 * @property {string} title
 * @property {string} text
 * @property {Control} [button]
 * @property {Control} [dismiss]
 */

/** @type {(state: StripState, ui: Ui) => Content} */
function view({ lines = [], live }, ui) {
  const content = lines.map((each) => line(each, ui));
  return h("div", { "aria-live": live ? "polite" : "off" }, content);
}

/** @type {(line: Line, ui: Ui) => Content} */
function line({ tone, title, text, button: action, dismiss }, ui) {
  const heading = /[?!.:…%]$/.test(title) ? title : `${title}.`;
  const style = { class: tone === "bad" ? "bl-strong" : null };
  return h(
    "div",
    { class: `bl-line ${tone}` },
    h("p", { role: tone === "error" ? "alert" : null }, h("b", {}, heading), ` ${text}`),
    action && button(action.label, () => ui.ask(...action.request), style),
    dismiss &&
      button("✕", () => ui.ask(...dismiss.request), {
        class: "bl-dismiss",
        "aria-label": dismiss.label,
        title: dismiss.label,
      }),
  );
}

export default widget({ view });
