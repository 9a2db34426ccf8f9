// Who is at each worksheet of this tab. Only a reload brings a name back: the next visitor may be
// someone else.

import { inApp, storageName, wasReloaded } from "../shared/host.js";
import { store, stored } from "../shared/storage.js";

/** @import { Work } from "./answer_storage.js" */
/** @import { Ui } from "./worksheet.js" */

/**
 * @typedef {object} Visitor
 * @property {string} student
 * @property {Work | null} found what was kept under that name when they gave it
 */

/** @param {Ui} ui */
function visitorsKey({ state }) {
  return `${storageName(state)}:visitors:${state.sheet_key}`;
}

// A notebook may show one sheet twice, and its widgets outlive a reload. The app's one does not.
/** @type {(ui: Ui) => string} */
function deskOf(ui) {
  return inApp() ? "app" : ui.model.get("identity");
}

/** @type {(ui: Ui) => Record<string, Visitor | null>} */
function visitorsByDesk(ui) {
  return stored("sessionStorage", visitorsKey(ui)) ?? {};
}

/** @type {(visitor: Visitor | null, ui: Ui) => void} */
export function rememberVisitor(visitor, ui) {
  store("sessionStorage", visitorsKey(ui), { ...visitorsByDesk(ui), [deskOf(ui)]: visitor });
}

/** @type {(ui: Ui) => Visitor | null} */
export function returningVisitor(ui) {
  const visitors = visitorsByDesk(ui);
  const isKnown = deskOf(ui) in visitors;
  if (!isKnown || (inApp() && !wasReloaded())) rememberVisitor(null, ui);
  if (!wasReloaded()) return null;
  if (isKnown) return visitors[deskOf(ui)];
  // Its cell has been run again. Whose it was is clear only if the sheet had no other widget.
  const earlier = Object.values(visitors);
  return earlier.length === 1 ? earlier[0] : null;
}
