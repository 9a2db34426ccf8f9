// Reset, Step and Train; and the keys that step.

import { inApp } from "../shared/host.js";
import { button, h, select } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Content, Options } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<TransportState>} Ui */

/**
 * @typedef {object} TransportState
 * @property {boolean} running
 * @property {string} by the size of a step
 * @property {Options} sizes
 * @property {string} speed
 * @property {Options | null} speeds
 * @property {boolean} new_weights whether that button is shown
 */

/** @type {Record<string, string | undefined>} */
const STEP_KEYS = {
  ArrowRight: "go_on",
  PageDown: "go_on",
  ArrowLeft: "go_back",
  PageUp: "go_back",
};

// Arrows belong to whichever control has the focus. A clicker's keys work from anywhere.
const TAKES_ARROWS = "input, select, textarea, dialog, [role=tab], [data-arrows]";
const TAKES_PAGE_KEYS = "textarea, dialog";

const PLAY_ICON = "M2 1l9 5-9 5z";
const PAUSE_ICON = "M2 1h3v10H2zM7 1h3v10H7z";

/** @param {Ui} ui */
function start(ui) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const action = STEP_KEYS[event.key];
    if (!action || !isForUs(event, ui)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) {
      ui.askLatest(action);
    } else {
      ui.ask(action);
    }
  }

  window.addEventListener("keydown", onKey, true);
  return () => window.removeEventListener("keydown", onKey, true);
}

/** @type {(event: KeyboardEvent, ui: Ui) => boolean} */
function isForUs(event, { bench }) {
  if (event.altKey || event.ctrlKey || event.metaKey) return false;
  if (!bench?.offsetParent || bench.matches(".bl-at-a-worksheet")) return false; // it is hidden
  const target = /** @type {Element} */ (event.target);
  if (target.closest(event.key.startsWith("Arrow") ? TAKES_ARROWS : TAKES_PAGE_KEYS)) return false;
  return bench.contains(target) || (inApp() && !target.closest(".bl"));
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function view(state, ui) {
  return [restarting(state, ui), stepping(state, ui), training(state, ui)];
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function restarting(state, ui) {
  const reset = button("Reset", () => ui.ask("reset"), {
    title: "Back to the same starting weights",
  });
  const newWeights = button("New weights", () => ui.ask("new_weights"), {
    class: "bl-new-weights",
    title: "Start again from other random weights",
  });
  return h("div", { class: "bl-group" }, reset, state.new_weights && newWeights);
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function stepping({ sizes, by }, ui) {
  return h(
    "div",
    { class: "bl-group bl-joined" },
    button("Back", () => ui.ask("back"), { title: "Left arrow or Page Up" }),
    button("Step", () => ui.ask("forward"), { title: "Right arrow or Page Down" }),
    select("Size of a move", sizes, by, (size) => ui.ask("set_step_size", size)),
  );
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function training({ running, speeds, speed }, ui) {
  const style = { class: "bl-primary bl-train" };
  const train = running
    ? button([icon(PAUSE_ICON), "Pause"], () => ui.ask("pause"), style)
    : button([icon(PLAY_ICON), "Train"], () => ui.ask("play"), style);
  const menu =
    speeds && select("Speed", speeds, speed, (text) => ui.ask("type_setting", "speed", text));
  return h("div", { class: "bl-group bl-joined" }, train, menu);
}

/** @param {string} path */
function icon(path) {
  return h("svg", { viewBox: "0 0 12 12", "aria-hidden": "true" }, h("path", { d: path }));
}

export default widget({ view, start });
