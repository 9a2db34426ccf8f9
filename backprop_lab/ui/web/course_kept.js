// The browser keeps the teacher's course as the text of its file, and gives it to Python.
// Several tabs may have it open, and each tells Python of what the others store.

import { storageName } from "./host.js";
import { store, stored } from "./storage.js";

/** @import { Ui } from "./course.js" */
/** @import { Request } from "./requests.js" */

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

/** @param {Ui} ui */
export function startKeeping(ui) {
  /** @param {StorageEvent} event */
  function onOtherTab({ key }) {
    if (key !== courseKey(ui)) return;
    ui.local.beforeRemoval = "";
    recall(ui);
  }

  recall(ui);
  window.addEventListener("storage", onOtherTab);
  return () => window.removeEventListener("storage", onOtherTab);
}

// Resolves to whether the change was made. A notebook's other workbench may have made one before.
/** @type {(request: Request, ui: Ui) => Promise<boolean>} */
export async function edit(request, ui) {
  const text = (await recall(ui)) && (await ui.askPatiently(...request));
  if (!text) return false;
  ui.local.beforeRemoval = "";
  keep(text, ui);
  return true;
}

/** @type {(request: Request, ui: Ui) => Promise<void>} */
export async function remove(request, ui) {
  const before = keptText(ui);
  if (await edit(request, ui)) ui.local.beforeRemoval = before;
}

/** @param {Ui} ui */
export async function undo(ui) {
  keep(ui.local.beforeRemoval, ui);
  ui.local.beforeRemoval = "";
  await recall(ui);
}
