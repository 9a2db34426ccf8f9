// The head of a picture: its title, its own small controls, a legend, and a summary in words.

import { button, h, select } from "./html.js";
import { widget } from "./widget.js";

/** @import { Content, Options } from "./html.js" */
/** @import { Request } from "./requests.js" */
/** @typedef {import("./widget.js").Ui<Caption>} Ui */

/**
 * @typedef {object} Caption
 * @property {string} [title]
 * @property {Control} [switch] a drop-down that stands in the title's place
 * @property {Control} [arrows] for the arrow keys; the moves across and up are added
 * @property {string} [summary] for a screen reader
 * @property {string} [warning]
 * @property {string} [note]
 * @property {Key[]} [legend]
 * @property {Control[]} [controls]
 */

/**
 * A button; or with options, a drop-down, whose choice is sent after the request's values.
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
 * @property {number | null} run the run that a click on it goes back to
 */

/** @type {Record<string, [across: number, up: number] | undefined>} */
const MOVES = { ArrowUp: [0, 1], ArrowDown: [0, -1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** @type {(state: Caption, ui: Ui) => Content} */
function view(state, ui) {
  const { title, note, warning, summary, controls = [], legend = [] } = state;
  const heading = state.switch ? dropDown(state.switch, ui) : title;
  const buttons = controls.map((each) => control(each, ui));
  const keys = [
    warning && h("b", { class: "bl-warning" }, warning),
    legend.map((each) => key(each, ui)),
    note && h("span", {}, note),
  ];
  return [
    h(
      "div",
      { class: "bl-caption-head" },
      h("h2", {}, heading),
      h("div", { class: "bl-group bl-wrap" }, buttons),
    ),
    h("div", { class: "bl-legend" }, keys),
    h("p", { class: "bl-unseen" }, summary),
    state.arrows && arrowKeys(state.arrows, ui),
  ];
}

// A tab stop that lies over the picture.
/** @type {(control: Control, ui: Ui) => Content} */
function arrowKeys({ label, request }, ui) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const move = MOVES[event.key];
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

/** @type {(control: Control, ui: Ui) => Content} */
function dropDown({ request, label, options = [], value }, ui) {
  return select(label, options, value, (choice) => ui.ask(...request, choice));
}

/** @type {(control: Control, ui: Ui) => Content} */
function control(state, ui) {
  const { request, label, options, pressed } = state;
  if (options) return h("label", {}, `${label} `, dropDown(state, ui));
  return button(label, () => ui.ask(...request), { "aria-pressed": pressed?.toString() });
}

/** @type {(key: Key, ui: Ui) => Content} */
function key({ colour, label, shape, run }, ui) {
  const content = [h("i", { class: `bl-key-${shape}`, style: `color:${colour}` }), label];
  if (run === null) return h("span", { title: label }, content);
  return button(content, () => ui.ask("return_to", run), {
    title: `Go back to this run: ${label}`,
  });
}

export default widget({ view });
