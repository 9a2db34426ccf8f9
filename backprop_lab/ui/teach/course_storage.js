// The browser keeps the teacher's course as the text of its file, and gives it to Python.
// Several tabs may have it open, and each tells Python of what the others store.

import { storageName } from "../shared/host.js";
import { store, stored } from "../shared/storage.js";

/** @import { Ui } from "./course.js" */
/** @import { Request } from "../shared/requests.js" */

/** @param {Ui} ui */
function courseKey({ state }) {
  return `${storageName(state)}:course`;
}

/** @type {(ui: Ui) => string} */
export function keptText(ui) {
  return ui.local.unstored || (stored("localStorage", courseKey(ui)) ?? "");
}

/** @param {Ui} ui */
export function isUnkept({ local }) {
  return Boolean(local.unstored) && !local.isDownloaded;
}

/** @type {(text: string, ui: Ui) => void} */
function keep(text, ui) {
  ui.local.unstored = store("localStorage", courseKey(ui), text) ? "" : text;
  ui.local.isDownloaded = false;
  ui.local.link = null;
}

// Resolves to whether Python now has what the browser has.
/** @param {Ui} ui */
export async function recall(ui) {
  const text = keptText(ui);
  return !text || Boolean(await ui.askPatiently("recall_course", text));
}

// An edit takes a round trip. Whatever is asked for next waits for it, or it would use the old text.
/** @type {<T>(task: () => T | Promise<T>, ui: Ui) => Promise<T>} */
export function inTurn(task, { local }) {
  const result = Promise.resolve(local.lastTask).then(task, task);
  local.lastTask = result;
  return result;
}

/** @param {Ui} ui */
export function startKeeping(ui) {
  /** @param {StorageEvent} event */
  function onOtherTab({ key }) {
    if (key !== courseKey(ui)) return;
    ui.local.history = []; // to undo now would also undo the other tab's change
    inTurn(() => recall(ui), ui);
  }

  inTurn(() => recall(ui), ui);
  window.addEventListener("storage", onOtherTab);
  return () => window.removeEventListener("storage", onOtherTab);
}

// Resolves to whether the change was made. A notebook's other workbench may have made one before.
/** @type {(request: Request, ui: Ui) => Promise<boolean>} */
export function edit(request, ui) {
  return inTurn(async () => {
    const before = keptText(ui);
    const text = (await recall(ui)) && (await ui.askPatiently(...request));
    if (!text) return false;
    if (before && before !== text) {
      ui.local.history.push({ text: before, wasRemoval: request[0].startsWith("remove") });
    }
    keep(text, ui);
    return true;
  }, ui);
}

/** @param {Ui} ui */
export function undo(ui) {
  return inTurn(async () => {
    const before = ui.local.history.pop();
    if (before) keep(before.text, ui);
    await recall(ui);
  }, ui);
}
