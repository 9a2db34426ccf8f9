// Draws one matrix, and lets the user select its cells. A small matrix is a table, and a large one
// is a heat map.

import { pendingSelection, selectCell } from "../shared/cell_selection.js";
import { classes, h } from "../shared/html.js";
import { heatMap } from "./heat_map.js";
import { matrixTable } from "./matrix_table.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Attributes, Content } from "../shared/html.js" */
/** @import { Fit } from "./fit_matrices.js" */
/** @import { Ui } from "./matrices.js" */

/**
 * Rows and columns are numbered as in a Cell, even if the matrix is shown transposed.
 * @typedef {object} MatrixState
 * @property {string} kind
 * @property {number} layer
 * @property {string} name
 * @property {string} title
 * @property {string} shape
 * @property {number[]} rows the indices of the rows that Python sent
 * @property {number[]} columns
 * @property {string[] | null} row_labels null if the rows are examples
 * @property {string[]} column_labels
 * @property {Position} size the size of the whole matrix
 * @property {number} offset the index of the matrix's first value in `numbers`
 * @property {boolean} turned whether the matrix is shown transposed
 * @property {boolean} heat whether the matrix is shown as a heat map
 * @property {boolean} narrow whether every value is 0 or 1, so that narrow cells are enough
 * @property {number} least_scale colours are scaled to the largest value, or to this if larger
 * @property {boolean} veiled whether the values are hidden behind question marks
 * @property {boolean} lit whether the matrix is highlighted
 * @property {number} rank when space is short, the highest ranks are left out first
 */

/** @typedef {[row: number, column: number]} Position a cell's row and column on the screen */

/**
 * What a table or a heat map shows, after any transposing.
 * @typedef {object} Grid
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {Position} size the size of the whole matrix, which may be more than Python sent
 * @property {(position: Position) => number} valueAt
 * @property {number} scale the magnitude that gets the strongest colour
 * @property {boolean} veiled
 * @property {number | null} decimals
 * @property {Position | undefined} chosen
 * @property {Position[]} sources
 * @property {Position} anchor the position that must stay visible if only a part fits
 * @property {(position: Position) => Promise<void>} pick selects a cell, wrapping round at the edge
 */

/** @type {Record<string, Position | undefined>} */
const ARROW_MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// A bare matrix hides its row labels.
/**
 * @type {(state: MatrixState, numbers: Float64Array, fit: Fit, bare: boolean, ui: Ui) => Content}
 */
export function matrixFigure(state, numbers, fit, bare, ui) {
  const { veiled, lit, narrow } = state;
  const grid = gridOf(state, numbers, ui);
  /** @type {Attributes<HTMLElement>} */
  const attributes = {
    tabindex: 0,
    "aria-label": `${state.title}, ${state.name}, ${state.shape}`,
    "data-arrows": true,
    onkeydown: (event) => onKey(event, state, ui),
    ondblclick: () => editIfWeight(state, ui),
  };
  const details = h("span", {}, h("code", {}, state.name), h("small", {}, ` ${state.shape}`));
  const patterns = !state.row_labels && !state.turned; // the rows on the screen are examples
  const className = classes({ "bl-matrix": true, veiled, lit, narrow, bare, patterns });
  return h(
    "figure",
    { class: className, "data-name": state.name },
    h("figcaption", { title: `${state.name}, ${state.shape}` }, h("b", {}, state.title), details),
    state.heat ? heatMap(grid, attributes) : matrixTable(grid, fit, attributes),
  );
}

/** @type {(state: MatrixState, numbers: Float64Array, ui: Ui) => Grid} */
function gridOf(state, numbers, ui) {
  const { page, decimals } = ui.state;
  const count = state.rows.length * state.columns.length;
  const values = numbers.subarray(state.offset, state.offset + count);
  const [rows, columns] = labelsOf(state, ui);
  const chosen = shownPositions(state, ui.state.chosen)[0];
  const sources = ui.state.sources.flatMap((cell) => shownPositions(state, cell));
  const anchor = transposeIfNeeded(state, chosen ?? sources[0] ?? [0, 0]);
  // Every matrix whose rows are examples shows the page with the current example.
  if (!state.row_labels) anchor[0] = page.present - page.first;

  /** @param {Position} position */
  function valueAt(position) {
    const [i, j] = transposeIfNeeded(state, position);
    return values[i * state.columns.length + j];
  }

  return {
    rows,
    columns,
    size: transposeIfNeeded(state, state.size),
    valueAt,
    scale: scaleOf(values, state.least_scale),
    veiled: state.veiled,
    decimals,
    chosen,
    sources,
    anchor: transposeIfNeeded(state, anchor),
    pick: (position) => selectPosition(state, wrapAround(state, position, ui), ui),
  };
}

/** @type {(state: MatrixState, ui: Ui) => [rows: string[], columns: string[]]} */
function labelsOf(state, ui) {
  return transposeIfNeeded(state, [state.row_labels ?? ui.state.patterns, state.column_labels]);
}

/** @type {(values: Float64Array, minScale: number) => number} */
function scaleOf(values, minScale) {
  let largest = minScale;
  for (const value of values) {
    if (Number.isFinite(value)) largest = Math.max(largest, Math.abs(value));
  }
  return largest || 1;
}

// Converts a pair from a Cell's order to the screen's order, or back.
/** @type {<T>(state: MatrixState, pair: [T, T]) => [T, T]} */
function transposeIfNeeded(state, [first, second]) {
  return state.turned ? [second, first] : [first, second];
}

// Returns null if the cell is in another matrix. The position may be on another page of examples.
/** @type {(state: MatrixState, cell: Cell) => Position | null} */
function positionOf(state, [kind, layer, row, column]) {
  const i = state.row_labels ? state.rows.indexOf(row) : row - state.rows[0];
  const j = state.columns.indexOf(column);
  if (kind !== state.kind || layer !== state.layer) return null;
  if (j < 0 || (i < 0 && state.row_labels)) return null;
  return transposeIfNeeded(state, [i, j]);
}

// Returns null beyond the edge of the matrix. The cell may be on another page of examples.
/** @type {(state: MatrixState, position: Position, ui: Ui) => Cell | null} */
function cellAt(state, position, ui) {
  const [i, j] = transposeIfNeeded(state, position);
  const row = state.row_labels ? state.rows[i] : state.rows[0] + i;
  const column = state.columns[j];
  if (row === undefined || column === undefined) return null;
  if (!state.row_labels && (row < 0 || row >= ui.state.page.total)) return null;
  return [state.kind, state.layer, row, column];
}

/** @type {(state: MatrixState, position: Position, ui: Ui) => Position} */
function wrapAround(state, position, ui) {
  if (cellAt(state, position, ui)) return position;
  const [i, j] = transposeIfNeeded(state, position);
  const firstRow = state.row_labels ? 0 : -state.rows[0];
  return transposeIfNeeded(state, j < state.columns.length ? [firstRow, j] : [i, 0]);
}

/** @type {(state: MatrixState, cell: Cell | null) => Position[]} */
function shownPositions(state, cell) {
  if (!cell) return [];
  const [kind, layer, row, column] = cell;
  const rows = row < 0 ? state.rows : [row]; // a negative row means every row
  return rows
    .filter((index) => state.rows.includes(index))
    .map((index) => positionOf(state, [kind, layer, index, column]))
    .filter((position) => position !== null);
}

/** @type {(state: MatrixState, position: Position, ui: Ui) => Promise<void>} */
async function selectPosition(state, position, ui) {
  const cell = cellAt(state, position, ui);
  const [i, j] = transposeIfNeeded(state, position);
  if (cell) await selectCell(cell, ui, `${state.row_labels?.[i]} → ${state.column_labels[j]}`);
}

// weight_box.js listens for this event, and opens the box in which a weight is typed.
/** @type {(state: MatrixState, ui: Ui) => void} */
function editIfWeight(state, ui) {
  if (state.kind === "weight") {
    ui.workbench?.dispatchEvent(new CustomEvent("bl-edit", { bubbles: true }));
  }
}

/** @type {(state: MatrixState, ui: Ui) => Position | null} */
function selectedPosition(state, ui) {
  const click = pendingSelection(ui);
  const cell = click ? click.cell : ui.state.chosen;
  return cell && positionOf(state, cell);
}

/** @type {(event: KeyboardEvent, state: MatrixState, ui: Ui) => void} */
function onKey(event, state, ui) {
  const move = ARROW_MOVES[event.key];
  if (!move && event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  const position = selectedPosition(state, ui);
  if (event.key === "Escape") {
    selectCell(null, ui);
  } else if (!position) {
    selectPosition(state, [0, 0], ui);
  } else if (move) {
    selectPosition(state, [position[0] + move[0], position[1] + move[1]], ui);
  } else {
    editIfWeight(state, ui);
  }
}
