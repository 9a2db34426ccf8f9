// Typing a weight, in the explanation. The edit is a draft that belongs to the page and names its
// own cell, so it does not matter how far behind Python's answers are.
// Enter keeps it and goes on to the next weight; leaving keeps it too. Escape and Close cancel it.
// A text that is not a number stays in the box, with the reason, until it is corrected or cancelled.

import { choose, sameCell, unansweredClick } from "../shared/cell_selection.js";
import { button, h } from "../shared/html.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Explained, Ui } from "./explanation.js" */

/**
 * @typedef {object} WeightBlock
 * @property {number} layer
 * @property {number[]} rows
 * @property {number} columns
 * @property {boolean} turned
 */

/**
 * @typedef {object} Draft
 * @property {Cell} cell
 * @property {string} title
 * @property {string | null} text null until something is typed
 * @property {string} [fault] why the text was not taken
 * @property {HTMLElement | null} from where the focus goes back to
 */

// An edit begins when a matrix asks for one, or when a number is typed anywhere in the workbench.
/** @param {Ui} ui */
export function listenForEdits(ui) {
  /** @param {Event} event */
  function onEdit(event) {
    const bench = /** @type {Element} */ (event.target);
    if (bench.contains(ui.element)) beginEdit(null, ui);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (!ui.bench?.contains(target) || target.closest("input, select, textarea, dialog")) return;
    if (event.ctrlKey || event.metaKey || event.altKey || !/^[-+−.,\d]$/.test(event.key)) return;
    if (beginEdit(event.key, ui)) event.preventDefault();
  }

  document.addEventListener("bl-edit", onEdit);
  window.addEventListener("keydown", onKey, true);
  return () => {
    document.removeEventListener("bl-edit", onEdit);
    window.removeEventListener("keydown", onKey, true);
  };
}

// False if no weight is chosen.
/** @type {(text: string | null, ui: Ui) => boolean} */
function beginEdit(text, ui) {
  const click = unansweredClick(ui);
  const chosen = click ? { cell: click.cell, title: `Weight ${click.name}` } : ui.state.found;
  if (chosen?.cell?.[0] !== "weight") return false;
  const from = /** @type {HTMLElement | null} */ (document.activeElement);
  ui.local.draft = { cell: chosen.cell, title: chosen.title, text, from };
  ui.redraw();
  const box = ui.element.querySelector("input");
  box?.focus();
  if (text === null) box?.select();
  return true;
}

// Python would refuse these too, but by then the user may be typing the next weight.
/** @type {(text: string, ui: Ui) => string} */
function faultIn(text, { state }) {
  const typed = text.trim();
  if (!new RegExp(`^(${state.number})$`).test(typed)) return "That is not a number.";
  const value = Number(
    typed
      .replace(",", ".")
      .replace(/[−\p{Pd}] ?/gu, "-")
      .replace(" ", ""),
  );
  return Math.abs(value) < state.largest ? "" : "That is too large for a weight.";
}

// True if the draft has to stay, with its fault on show.
/** @param {Ui} ui */
function refuseEdit(ui) {
  const { draft } = ui.local;
  if (!draft || draft.text === null) return false;
  draft.fault = faultIn(draft.text, ui);
  return Boolean(draft.fault);
}

/** @param {Ui} ui */
async function keepEdit(ui) {
  if (refuseEdit(ui)) return;
  const { draft } = ui.local;
  ui.local.draft = null;
  if (draft && draft.text !== null) await ui.ask("set_weight", draft.cell, draft.text);
}

/** @param {Ui} ui */
function cancelEdit(ui) {
  ui.local.draft = null;
}

// Neither a visit to another window nor a move within the explanation is an end to the edit.
/** @type {(event: FocusEvent, ui: Ui) => Promise<void>} */
export async function onFocusOut(event, ui) {
  const next = /** @type {Node | null} */ (event.relatedTarget);
  if (document.activeElement === event.target || ui.element.contains(next)) return;
  await keepEdit(ui);
}

/** @type {(event: KeyboardEvent, ui: Ui) => Promise<void>} */
async function onKeyInBox(event, ui) {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  event.stopPropagation();
  const from = ui.local.draft?.from ?? ui.bench;
  if (event.key === "Escape") cancelEdit(ui);
  if (refuseEdit(ui)) return;
  const next = ui.local.draft && weightAfter(ui.local.draft.cell, ui.state.weights);
  const answers = [keepEdit(ui), next && choose(next, ui)];
  from?.focus({ preventScroll: true });
  ui.redraw();
  await Promise.all(answers);
}

// In the order of reading: along each row as it is written, and then on to the next matrix.
/** @type {(cell: Cell, blocks: WeightBlock[]) => Cell | undefined} */
function weightAfter(cell, blocks) {
  const cells = blocks.flatMap(cellsOf);
  return cells[cells.findIndex((each) => sameCell(each, cell)) + 1];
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

/** @type {(found: Explained, ui: Ui) => Content} */
export function weightBox({ cell, title, weight }, ui) {
  function draft() {
    ui.local.draft ??= { cell, title, text: null, from: null };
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
  const request = fault
    ? h("span", { class: "bl-warning", role: "alert" }, `${fault} Correct it, or press Escape `)
    : h("span", {}, "Type a new value and press Enter ");
  return h("label", {}, request, box);
}

/** @param {Ui} ui */
export function closeButton(ui) {
  function close() {
    cancelEdit(ui);
    ui.bench?.focus({ preventScroll: true });
    return choose(null, ui);
  }

  return button("Close", close, {
    // Safari gives a clicked button no focus, so the box would seem to have been left.
    onpointerdown: () => cancelEdit(ui),
  });
}
