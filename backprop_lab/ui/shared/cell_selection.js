// Choosing a number. Python hears of a click only after a round trip, and the next key may come
// sooner. So until it has answered, the cell that is chosen is the one that was last clicked.

/** @import { Ui } from "./widget.js" */

/** @typedef {[kind: string, layer: number, row: number, column: number]} Cell */
/** @typedef {{ cell: Cell | null, name: string }} Click */

// Each widget has its own copy of this module, so what they share is kept on the window.
const shared = /** @type {{ backpropLabClicks?: WeakMap<Element, Click> }} */ (window);
shared.backpropLabClicks ??= new WeakMap();
const clicks = shared.backpropLabClicks; // by workbench

// To follow a number is also to turn to the equation that gives it.
/** @type {(cell: Cell | null, ui: Ui<unknown>, name?: string, how?: string) => Promise<void>} */
export async function choose(cell, ui, name = "", how = "select") {
  const bench = ui.bench ?? ui.element;
  const click = { cell, name };
  clicks.set(bench, click);
  await ui.ask(how, cell);
  if (clicks.get(bench) === click) clicks.delete(bench);
}

/** @param {Ui<unknown>} ui */
export function unansweredClick(ui) {
  return clicks.get(ui.bench ?? ui.element);
}

/** @type {(one: Cell | null | undefined, other: Cell | null | undefined) => boolean} */
export function sameCell(one, other) {
  return String(one) === String(other);
}
