// Selecting a cell, which is one number of a matrix. Python learns of a click only after a round
// trip, and the user may press a key sooner. Until Python answers, the click is kept here as
// pending.

/** @typedef {import("./widget.js").Ui<unknown>} Ui */
/** @typedef {[kind: string, layer: number, row: number, column: number]} Cell */
/** @typedef {{ cell: Cell | null, name: string }} Click */

// Each widget has its own copy of this module, so the shared map is kept on the window.
const shared = /** @type {{ backpropLabClicks?: WeakMap<Element, Click> }} */ (window);
shared.backpropLabClicks ??= new WeakMap();
const pendingClicks = shared.backpropLabClicks; // one for each workbench

// `name` describes a weight, as in "x1 → h2". The command "follow" selects the cell and also shows
// the equation that computes it.
/** @type {(cell: Cell | null, ui: Ui, name?: string, command?: string) => Promise<void>} */
export async function selectCell(cell, ui, name = "", command = "select") {
  const workbench = ui.workbench ?? ui.element;
  const click = { cell, name };
  pendingClicks.set(workbench, click);
  await ui.ask(command, cell);
  if (pendingClicks.get(workbench) === click) pendingClicks.delete(workbench);
}

/** @param {Ui} ui */
export function pendingSelection(ui) {
  return pendingClicks.get(ui.workbench ?? ui.element);
}

/** @type {(one: Cell | null | undefined, other: Cell | null | undefined) => boolean} */
export function sameCell(one, other) {
  return String(one) === String(other);
}
