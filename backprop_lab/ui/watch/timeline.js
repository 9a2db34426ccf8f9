// This widget is the timeline under the error curve. It spans the chart's axis, so that its handle
// sits under the epoch that is shown.

import { h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Content, On } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<TimelineState>} Ui */

/**
 * @typedef {object} TimelineState
 * @property {number} epoch the epoch that is shown
 * @property {number} last the run's last epoch
 * @property {number} axis the epoch at the end of the chart's axis
 */

/** @type {(state: TimelineState, ui: Ui) => Content} */
function view({ epoch, last, axis }, ui) {
  /** @param {On<HTMLInputElement>} event */
  function seek({ currentTarget: handle }) {
    handle.valueAsNumber = Math.min(handle.valueAsNumber, last);
    return ui.askLatest("seek", handle.valueAsNumber);
  }

  return [
    h("span", {}, "epoch"),
    h("input", {
      type: "range",
      min: 0,
      max: axis,
      value: epoch,
      disabled: !last,
      "aria-label": "Timeline",
      "aria-valuetext": `epoch ${epoch} of ${last}`,
      title: "Drag to look back",
      oninput: seek,
    }),
  ];
}

export default widget({ view });
