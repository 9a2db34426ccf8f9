// The epoch, the error and the outcome.

import { h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/**
 * @typedef {object} StatusState
 * @property {string} text
 * @property {string} tone
 * @property {boolean} running
 */

// Silent while it changes many times a second, so as not to flood a screen reader.
/** @param {StatusState} state */
function view({ text, tone, running }) {
  return h("div", { class: tone, role: "status", "aria-live": running ? "off" : "polite" }, text);
}

export default widget({ view });
