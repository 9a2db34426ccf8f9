// This widget is the caption above a picture: a title, small controls, a legend and a text summary.

import { button, controlRow, h, select } from "./html.js";
import { widget } from "./widget.js";

/** @import { Content, Options } from "./html.js" */
/** @import { Request } from "./requests.js" */
/** @typedef {import("./widget.js").Ui<Caption>} Ui */

/**
 * @typedef {object} Caption
 * @property {string} [title]
 * @property {Control} [switch] a drop-down that replaces the title
 * @property {Control} [arrows] the request that an arrow key sends, with dx and dy appended
 * @property {string} [summary] a description of the picture for screen readers
 * @property {string} [warning]
 * @property {string} [note]
 * @property {Key[]} [legend]
 * @property {Control[]} [controls]
 */

/**
 * A control is a button, or a drop-down if it has options. A drop-down appends the chosen value to
 * its request.
 * @typedef {object} Control
 * @property {string} label
 * @property {Request} request
 * @property {boolean} [pressed]
 * @property {Options} [options]
 * @property {string | number} [value]
 */

/**
 * @typedef {object} Key
 * @property {string} label
 * @property {string} colour
 * @property {string} shape
 * @property {number | null} run the number of the run that a click on this legend entry returns to
 */

/** @type {Record<string, [dx: number, dy: number] | undefined>} */
const ARROW_MOVES = { ArrowUp: [0, 1], ArrowDown: [0, -1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** @type {(state: Caption, ui: Ui) => Content} */
function view(state, ui) {
  const { title, note, warning, summary, controls = [], legend = [] } = state;
  const heading = state.switch ? dropDown(state.switch, ui) : title;
  const buttons = controls.map((item) => captionControl(item, ui));
  const entries = [
    warning && h("b", { class: "bl-warning" }, warning),
    legend.map((entry) => legendEntry(entry, ui)),
    note && h("span", {}, note),
  ];
  return [
    h("div", { class: "bl-caption-head" }, h("h2", {}, heading), controlRow(buttons)),
    h("div", { class: "bl-legend" }, entries),
    h("p", { class: "bl-unseen" }, summary),
    state.arrows && arrowKeys(state.arrows, ui),
  ];
}

// This invisible element covers the picture, so that the picture can take the keyboard focus.
/** @type {(state: Control, ui: Ui) => Content} */
function arrowKeys({ label, request }, ui) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const move = ARROW_MOVES[event.key];
    if (!move) return undefined;
    event.preventDefault();
    return event.repeat ? ui.askLatest(...request, ...move) : ui.ask(...request, ...move);
  }

  return h("div", {
    class: "bl-arrows",
    role: "application",
    "aria-label": label,
    tabindex: 0,
    "data-arrows": true,
    onkeydown: onKey,
  });
}

/** @type {(state: Control, ui: Ui) => Content} */
function dropDown({ request, label, options = [], value }, ui) {
  return select(label, options, value, (choice) => ui.ask(...request, choice));
}

/** @type {(state: Control, ui: Ui) => Content} */
function captionControl(state, ui) {
  const { request, label, options, pressed } = state;
  if (options) return h("label", {}, `${label} `, dropDown(state, ui));
  return button(label, () => ui.ask(...request), { "aria-pressed": pressed?.toString() });
}

/** @type {(entry: Key, ui: Ui) => Content} */
function legendEntry({ colour, label, shape, run }, ui) {
  const content = [h("i", { class: `bl-key-${shape}`, style: `color:${colour}` }), label];
  if (run === null) return h("span", { title: label }, content);
  return button(content, () => ui.ask("return_to", run), {
    title: `Go back to this run: ${label}`,
  });
}

export default widget({ view });
