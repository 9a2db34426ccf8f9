// The box in the explanation where the user types a weight. An edit is a draft that the page keeps
// with its cell, so it does not matter how late Python's answers are.
//
// Enter commits the draft and moves to the next weight. Leaving the box also commits it, and Escape
// or Close cancels it. Invalid text stays in the box, with the reason, until it is corrected or
// cancelled.

import { pendingSelection, sameCell, selectCell } from "../shared/cell_selection.js";
import { button, h } from "../shared/html.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Explained, Ui } from "./explanation.js" */

/**
 * @typedef {object} WeightBlock
 * @property {number} layer
 * @property {number[]} rows
 * @property {number} columns
 * @property {boolean} turned whether the matrix is shown transposed
 */

/**
 * @typedef {object} Draft
 * @property {Cell} cell
 * @property {string} title
 * @property {string | null} text null until something is typed
 * @property {string} [fault] why the text was rejected
 * @property {HTMLElement | null} returnFocusTo the element that gets the focus back after the edit
 */

// An edit begins when a matrix asks for one, or when a number is typed anywhere in the workbench.
/** @param {Ui} ui */
export function listenForEdits(ui) {
  /** @param {Event} event */
  function onEdit(event) {
    const workbench = /** @type {Element} */ (event.target);
    if (workbench.contains(ui.element)) beginEdit(null, ui);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (!ui.workbench?.contains(target)) return;
    if (target.closest("input, select, textarea, dialog")) return;
    if (event.ctrlKey || event.metaKey || event.altKey || !/^[-+−.,\d]$/.test(event.key)) return;
    if (beginEdit(event.key, ui)) event.preventDefault();
  }

  document.addEventListener("bl-edit", onEdit, { signal: ui.signal });
  window.addEventListener("keydown", onKey, { capture: true, signal: ui.signal });
}

// Returns false if the selected cell is not a weight.
/** @type {(text: string | null, ui: Ui) => boolean} */
function beginEdit(text, ui) {
  const click = pendingSelection(ui);
  const chosen = click ? { cell: click.cell, title: `Weight ${click.name}` } : ui.state.found;
  if (chosen?.cell?.[0] !== "weight") return false;
  const returnFocusTo = /** @type {HTMLElement | null} */ (document.activeElement);
  ui.local.draft = { cell: chosen.cell, title: chosen.title, text, returnFocusTo };
  ui.redraw();
  const box = ui.element.querySelector("input");
  box?.focus();
  if (text === null) box?.select();
  return true;
}

// Python also checks the text, but by the time it answers the user may be typing the next weight.
/** @type {(text: string, ui: Ui) => string} */
function validationError(text, { state }) {
  const typed = text.trim();
  if (!new RegExp(`^(${state.number})$`).test(typed)) return "That is not a number.";
  const withAsciiMinus = typed.replace(/[−\p{Pd}] ?/gu, "-");
  const value = Number(withAsciiMinus.replace(",", ".").replace(" ", ""));
  return Math.abs(value) < state.largest ? "" : "That is too large for a weight.";
}

// Returns true if the draft is invalid, and records the reason so that it is shown.
/** @param {Ui} ui */
function rejectIfInvalid(ui) {
  const { draft } = ui.local;
  if (!draft || draft.text === null) return false;
  draft.fault = validationError(draft.text, ui);
  return Boolean(draft.fault);
}

/** @param {Ui} ui */
async function commitEdit(ui) {
  if (rejectIfInvalid(ui)) return;
  const { draft } = ui.local;
  ui.local.draft = null;
  if (draft && draft.text !== null) await ui.ask("set_weight", draft.cell, draft.text);
}

// The edit continues if the focus moves to another window, or within the explanation.
/** @type {(event: FocusEvent, ui: Ui) => Promise<void>} */
export async function onFocusOut(event, ui) {
  const next = /** @type {Node | null} */ (event.relatedTarget);
  if (document.activeElement === event.target || ui.element.contains(next)) return;
  await commitEdit(ui);
}

/** @type {(event: KeyboardEvent, ui: Ui) => Promise<void>} */
async function onKeyInBox(event, ui) {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  event.stopPropagation();
  const returnFocusTo = ui.local.draft?.returnFocusTo ?? ui.workbench;
  if (event.key === "Escape") ui.local.draft = null;
  if (rejectIfInvalid(ui)) return;
  const next = ui.local.draft && weightAfter(ui.local.draft.cell, ui.state.weights);
  const requests = [commitEdit(ui), next && selectCell(next, ui)];
  returnFocusTo?.focus({ preventScroll: true });
  ui.redraw();
  await Promise.all(requests);
}

// Returns the next weight in reading order: along each row on the screen, then the next matrix.
/** @type {(cell: Cell, blocks: WeightBlock[]) => Cell | undefined} */
function weightAfter(cell, blocks) {
  const cells = blocks.flatMap(cellsOf);
  return cells[cells.findIndex((other) => sameCell(other, cell)) + 1];
}

/** @type {(block: WeightBlock) => Cell[]} */
function cellsOf({ layer, rows, columns, turned }) {
  /** @type {(row: number, column: number) => Cell} */
  function cell(row, column) {
    return ["weight", layer, row, column];
  }

  const units = [...Array(columns).keys()];
  if (turned) return units.flatMap((j) => rows.map((i) => cell(i, j)));
  return rows.flatMap((i) => units.map((j) => cell(i, j)));
}

/** @type {(explained: Explained, ui: Ui) => Content} */
export function weightBox({ cell, title, weight }, ui) {
  function draft() {
    ui.local.draft ??= { cell, title, text: null, returnFocusTo: null };
    return ui.local.draft;
  }

  // Once the box has the focus, only the user changes it.
  /** @param {HTMLInputElement} element */
  function fill(element) {
    if (document.activeElement !== element) element.value = ui.local.draft?.text ?? weight ?? "";
  }

  const fault = ui.local.draft?.fault;
  const box = h("input", {
    type: "text",
    "aria-label": "Weight",
    "aria-invalid": Boolean(fault) && "true",
    autocomplete: "off",
    after: fill,
    onfocus: draft,
    oninput: (event) => {
      Object.assign(draft(), { text: event.currentTarget.value, fault: "" });
    },
    onkeydown: (event) => onKeyInBox(event, ui),
  });
  const instruction = fault
    ? h("span", { class: "bl-warning", role: "alert" }, `${fault} Correct it, or press Escape `)
    : h("span", {}, "Type a new value and press Enter ");
  return h("label", {}, instruction, box);
}

/** @param {Ui} ui */
export function closeButton(ui) {
  function close() {
    ui.local.draft = null;
    ui.workbench?.focus({ preventScroll: true });
    return selectCell(null, ui);
  }

  return button("Close", close, {
    // Safari does not focus a clicked button, so leaving the box would commit the draft.
    onpointerdown: () => ui.setLocal({ draft: null }),
  });
}
