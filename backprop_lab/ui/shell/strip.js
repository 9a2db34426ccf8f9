// This widget is the message bar at the bottom of the screen. It says what is happening, what the
// current phase does, or what is wrong with the run.

import { button, h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<StripState>} Ui */

/**
 * @typedef {object} StripState
 * @property {Line[]} lines
 * @property {boolean} live whether a screen reader should announce changes
 */

/**
 * @typedef {object} Line
 * @property {string} tone "error", "bad", "good", "phase", "prompt" or ""
 * @property {string} title
 * @property {string} text
 * @property {Control} [button]
 * @property {Control} [dismiss]
 */

/** @type {(state: StripState, ui: Ui) => Content} */
function view({ lines = [], live }, ui) {
  const content = lines.map((message) => messageLine(message, ui));
  return h("div", { "aria-live": live ? "polite" : "off" }, content);
}

/** @type {(messageLine: Line, ui: Ui) => Content} */
function messageLine({ tone, title, text, button: action, dismiss }, ui) {
  const heading = /[?!.:…%]$/.test(title) ? title : `${title}.`;
  const attributes = { class: tone === "bad" ? "bl-strong" : null };
  return h(
    "div",
    { class: `bl-line ${tone}` },
    h("p", { role: tone === "error" ? "alert" : null }, h("b", {}, heading), ` ${text}`),
    action && button(action.label, () => ui.ask(...action.request), attributes),
    dismiss &&
      button("✕", () => ui.ask(...dismiss.request), {
        class: "bl-dismiss",
        "aria-label": dismiss.label,
        title: dismiss.label,
      }),
  );
}

export default widget({ view });
