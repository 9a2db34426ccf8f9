// This widget is the Reset, Step and Train buttons. It also listens for the keys that step.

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
 * @property {boolean} new_weights whether the "New weights" button is shown
 */

/** @type {Record<string, string | undefined>} */
const STEP_KEYS = {
  ArrowRight: "go_on",
  PageDown: "go_on",
  ArrowLeft: "go_back",
  PageUp: "go_back",
};

// These elements use the keys themselves. A presentation clicker sends the page keys, so those work
// almost everywhere.
const TAKES_ARROWS = "input, select, textarea, dialog, [role=tab], [data-arrows]";
const TAKES_PAGE_KEYS = "textarea, dialog";

const PLAY_ICON = "M2 1l9 5-9 5z";
const PAUSE_ICON = "M2 1h3v10H2zM7 1h3v10H7z";

/** @param {Ui} ui */
function start(ui) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const command = STEP_KEYS[event.key];
    if (!command || !shouldStep(event, ui)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) {
      ui.askLatest(command);
    } else {
      ui.ask(command);
    }
  }

  window.addEventListener("keydown", onKey, { capture: true, signal: ui.signal });
}

/** @type {(event: KeyboardEvent, ui: Ui) => boolean} */
function shouldStep(event, { workbench }) {
  if (event.altKey || event.ctrlKey || event.metaKey) return false;
  const isHidden = !workbench?.offsetParent || workbench.matches(".bl-at-a-worksheet");
  if (isHidden) return false;
  const target = /** @type {Element} */ (event.target);
  if (target.closest(event.key.startsWith("Arrow") ? TAKES_ARROWS : TAKES_PAGE_KEYS)) return false;
  return workbench.contains(target) || (inApp() && !target.closest(".bl"));
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function view(state, ui) {
  return [resetControls(state, ui), stepControls(state, ui), trainControls(state, ui)];
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function resetControls(state, ui) {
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
function stepControls({ sizes, by }, ui) {
  return h(
    "div",
    { class: "bl-group bl-joined" },
    button("Back", () => ui.ask("back"), { title: "Left arrow or Page Up" }),
    button("Step", () => ui.ask("forward"), { title: "Right arrow or Page Down" }),
    select("Size of a move", sizes, by, (size) => ui.ask("set_step_size", size)),
  );
}

/** @type {(state: TransportState, ui: Ui) => Content} */
function trainControls({ running, speeds, speed }, ui) {
  const attributes = { class: "bl-primary bl-train" };
  const train = running
    ? button([icon(PAUSE_ICON), "Pause"], () => ui.ask("pause"), attributes)
    : button([icon(PLAY_ICON), "Train"], () => ui.ask("play"), attributes);
  const menu =
    speeds && select("Speed", speeds, speed, (text) => ui.ask("type_setting", "speed", text));
  return h("div", { class: "bl-group bl-joined" }, train, menu);
}

/** @param {string} path */
function icon(path) {
  return h("svg", { viewBox: "0 0 12 12", "aria-hidden": "true" }, h("path", { d: path }));
}

export default widget({ view, start });
