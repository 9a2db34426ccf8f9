// Where this tab is in a lecture, and which worksheet it has open, so that a reload comes back there.
// A notebook needs none of this, since its kernel outlives the page.

import { inApp, storageName, wasReloaded } from "../shared/host.js";
import { store, stored } from "../shared/storage.js";

/** @import { Ui } from "./course.js" */

/**
 * @typedef {object} Whereabouts
 * @property {boolean} lecture
 * @property {[course: string, place: number] | null} scene in the lecture
 * @property {number | null} phase
 * @property {boolean} guessing
 * @property {[mode: string, course: string, name: string] | null} worksheet
 */

// Python must have been given the teacher's course first.
/** @param {Ui} ui */
export async function resumeAndKeepPlace(ui) {
  if (!inApp()) return;
  const key = `${storageName(ui.state)}:place:${location.search}`;
  /** @type {Whereabouts | null} */
  const place = wasReloaded() ? stored("sessionStorage", key) : null;
  if (place && (place.lecture || place.worksheet)) await ui.askPatiently("resume", place);

  function keep() {
    if (ui.state.place) store("sessionStorage", key, ui.state.place);
  }

  keep();
  ui.model.on("change:state", keep);
}
