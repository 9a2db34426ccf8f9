// This tab remembers which student is at each worksheet. Only a reload brings the name back,
// because on any other visit the student may be someone else.

import { inApp, storageName, wasReloaded } from "../shared/host.js";
import { readStored, writeStored } from "../shared/storage.js";

/** @import { Work } from "./answer_storage.js" */
/** @import { Ui } from "./worksheet.js" */

/**
 * @typedef {object} Visitor
 * @property {string} student
 * @property {Work | null} found the work that was stored under the name when the student entered it
 */

/** @param {Ui} ui */
function visitorsKey({ state }) {
  return `${storageName(state)}:visitors:${state.sheet_key}`;
}

// A notebook may show one worksheet twice, and its widgets keep their identity through a reload.
// The app has only one worksheet, whose identity changes.
/** @type {(ui: Ui) => string} */
function widgetKey(ui) {
  return inApp() ? "app" : ui.model.get("identity");
}

/** @type {(ui: Ui) => Record<string, Visitor | null>} */
function visitorsByWidget(ui) {
  return readStored("sessionStorage", visitorsKey(ui)) ?? {};
}

/** @type {(visitor: Visitor | null, ui: Ui) => void} */
export function rememberVisitor(visitor, ui) {
  writeStored("sessionStorage", visitorsKey(ui), {
    ...visitorsByWidget(ui),
    [widgetKey(ui)]: visitor,
  });
}

/** @type {(ui: Ui) => Visitor | null} */
export function returningVisitor(ui) {
  const visitors = visitorsByWidget(ui);
  const isKnown = widgetKey(ui) in visitors;
  if (!isKnown || (inApp() && !wasReloaded())) rememberVisitor(null, ui);
  if (!wasReloaded()) return null;
  if (isKnown) return visitors[widgetKey(ui)];
  // The notebook's cell was run again. The student is known only if the worksheet had one widget.
  const earlier = Object.values(visitors);
  return earlier.length === 1 ? earlier[0] : null;
}
