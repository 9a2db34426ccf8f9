// This widget is the row of sliders. Each slider moves between a list of stops, and has a box that
// shows and accepts the exact value.

import { h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<SlidersState, typeof local>} Ui */

/**
 * @typedef {object} SlidersState
 * @property {SliderState[]} sliders
 */

/**
 * @typedef {object} SliderState
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {number[]} stops
 * @property {number} at the index of the nearest stop
 * @property {string} text the exact value
 */

const local = {
  isDragging: false, // the current drag or held key has already moved the slider
};

/** @type {(state: SlidersState, ui: Ui) => Content} */
function view(state, ui) {
  return state.sliders.map((setting) => slider(setting, ui));
}

/** @type {(slider: SliderState, ui: Ui) => Content} */
function slider({ name, label, hint, stops, at, text }, ui) {
  /** @param {number} stop */
  function slideTo(stop) {
    const { isDragging } = ui.local;
    ui.local.isDragging = true;
    return ui.askLatest("slide", name, stops[stop], isDragging);
  }

  const handle = h("input", {
    type: "range",
    min: 0,
    max: stops.length - 1,
    value: at,
    "aria-label": label,
    "aria-valuetext": text,
    onpointerdown: () => ui.setLocal({ isDragging: false }),
    onkeydown: (event) => ui.setLocal({ isDragging: event.repeat }),
    oninput: (event) => slideTo(event.currentTarget.valueAsNumber),
    onchange: () => ui.setLocal({ isDragging: false }),
  });
  const box = h("input", {
    type: "text",
    value: text,
    "aria-label": `${label}, exact value`,
    onchange: (event) => ui.ask("type_setting", name, event.currentTarget.value),
  });
  return h("div", { class: "bl-slider", title: hint }, h("span", {}, label), handle, box);
}

export default widget({ view, local });
