// This widget is the status line, which shows the epoch, the error and the outcome.

import { h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/**
 * @typedef {object} StatusState
 * @property {string} text
 * @property {string} tone
 * @property {boolean} running
 */

// A screen reader is not told of changes during training, when they come many times a second.
/** @param {StatusState} state */
function view({ text, tone, running }) {
  return h("div", { class: tone, role: "status", "aria-live": running ? "off" : "polite" }, text);
}

export default widget({ view });
