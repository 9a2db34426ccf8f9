// This tab remembers its position in a lecture and its open worksheet, so that a reload returns
// there. A notebook does not need this, because its kernel outlives the page.

import { inApp, storageName, wasReloaded } from "../shared/host.js";
import { readStored, writeStored } from "../shared/storage.js";

/** @import { Ui } from "./course.js" */

/**
 * @typedef {object} Whereabouts
 * @property {boolean} lecture
 * @property {[course: string, place: number] | null} scene the lecture's current scene
 * @property {number | null} phase
 * @property {boolean} guessing
 * @property {[mode: string, course: string, name: string] | null} worksheet
 */

// Call this only after the teacher's course has been sent to Python.
/** @param {Ui} ui */
export async function restoreAndTrackPosition(ui) {
  if (!inApp()) return;
  const key = `${storageName(ui.state)}:place:${location.search}`;
  /** @type {Whereabouts | null} */
  const position = wasReloaded() ? readStored("sessionStorage", key) : null;
  if (position && (position.lecture || position.worksheet)) {
    await ui.askPatiently("resume", position);
  }

  function savePosition() {
    if (ui.state.place) writeStored("sessionStorage", key, ui.state.place);
  }

  savePosition();
  ui.model.on("change:state", savePosition);
}
