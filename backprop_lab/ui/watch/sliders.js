// Each slider has a list of stops, and a box beside it that shows and takes the exact value.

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
 * @property {number} at the nearest stop
 * @property {string} text the exact value
 */

const local = {
  inMidDrag: false, // this drag, or this held key, has moved the slider already
};

/** @type {(state: SlidersState, ui: Ui) => Content} */
function view(state, ui) {
  return state.sliders.map((each) => slider(each, ui));
}

/** @type {(slider: SliderState, ui: Ui) => Content} */
function slider({ name, label, hint, stops, at, text }, ui) {
  function endDrag() {
    ui.local.inMidDrag = false;
  }

  /** @param {number} stop */
  function slideTo(stop) {
    const { inMidDrag } = ui.local;
    ui.local.inMidDrag = true;
    return ui.askLatest("slide", name, stops[stop], inMidDrag);
  }

  const handle = h("input", {
    type: "range",
    min: 0,
    max: stops.length - 1,
    value: at,
    "aria-label": label,
    "aria-valuetext": text,
    onpointerdown: endDrag,
    onkeydown: (event) => {
      ui.local.inMidDrag = event.repeat;
    },
    oninput: (event) => slideTo(event.currentTarget.valueAsNumber),
    onchange: endDrag,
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
