// The browser stores the teacher's course as the text of a course file, and sends it to Python.
// Several tabs may have the course open, so each tab also sends Python what the other tabs store.
// Each tab also stores its own position in the lecture.

import { inApp, storageName, wasReloaded } from "../shared/host.js";
import { readStored, writeStored } from "../shared/storage.js";

/** @import { Request } from "../shared/requests.js" */
/** @import { Ui } from "./course.js" */

/**
 * @typedef {object} Whereabouts
 * @property {boolean} lecture
 * @property {[course: string, place: number] | null} scene the lecture's current scene
 * @property {number | null} phase
 * @property {boolean} guessing
 * @property {[mode: string, course: string, name: string] | null} worksheet
 */

/** @param {Ui} ui */
function courseKey({ state }) {
  return `${storageName(state)}:course`;
}

/** @type {(ui: Ui) => string} */
export function courseText(ui) {
  return ui.local.unstored || (readStored("localStorage", courseKey(ui)) ?? "");
}

/** @param {Ui} ui */
export function isCourseUnsaved({ local }) {
  return Boolean(local.unstored) && !local.isDownloaded;
}

/** @type {(text: string, ui: Ui) => void} */
function storeCourse(text, ui) {
  ui.local.unstored = writeStored("localStorage", courseKey(ui), text) ? "" : text;
  ui.local.isDownloaded = false;
  ui.local.link = null;
}

// Resolves to true if Python has the same course as the browser.
/** @param {Ui} ui */
export async function sendCourseToPython(ui) {
  const text = courseText(ui);
  return !text || Boolean(await ui.askPatiently("recall_course", text));
}

// Runs tasks one after another. An edit takes a round trip, and a task that did not wait for it
// would use the old text.
/** @type {<T>(task: () => T | Promise<T>, ui: Ui) => Promise<T>} */
export function enqueue(task, { local }) {
  const result = Promise.resolve(local.lastTask).then(task, task);
  local.lastTask = result;
  return result;
}

/** @param {Ui} ui */
export function startSyncing(ui) {
  /** @param {StorageEvent} event */
  function onOtherTab({ key }) {
    if (key !== courseKey(ui)) return;
    ui.local.history = []; // an undo would also reverse the other tab's change
    enqueue(() => sendCourseToPython(ui), ui);
  }

  enqueue(() => sendCourseToPython(ui), ui);
  window.addEventListener("storage", onOtherTab, { signal: ui.signal });
}

// Resolves to true if the change was made. The stored course is sent first, because another
// workbench in the same notebook may have changed it.
/** @type {(request: Request, ui: Ui) => Promise<boolean>} */
export function editCourse(request, ui) {
  return enqueue(async () => {
    const previous = courseText(ui);
    const text = (await sendCourseToPython(ui)) && (await ui.askPatiently(...request));
    if (!text) return false;
    if (previous && previous !== text) {
      ui.local.history.push({ text: previous, wasRemoval: request[0].startsWith("remove") });
    }
    storeCourse(text, ui);
    return true;
  }, ui);
}

/** @param {Ui} ui */
export function undo(ui) {
  return enqueue(async () => {
    const previous = ui.local.history.pop();
    if (previous) storeCourse(previous.text, ui);
    await sendCourseToPython(ui);
  }, ui);
}

// Makes a reload return to the same scene or worksheet. A notebook does not need this, because its
// kernel outlives the page. Call it only after the course has been sent to Python.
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
