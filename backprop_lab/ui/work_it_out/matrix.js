// One matrix, and the choosing of its numbers. A small one is a table; a large one is a heat map.

import { choose, unansweredClick } from "../shared/cell_selection.js";
import { heatMap } from "./heat_map.js";
import { classes, h } from "../shared/html.js";
import { table } from "./matrix_table.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Fit } from "./fit_matrices.js" */
/** @import { Attributes, Content } from "../shared/html.js" */
/** @import { Ui } from "./matrices.js" */

/**
 * Its rows and columns are a Cell's, even if it is written turned.
 * @typedef {object} MatrixState
 * @property {string} kind
 * @property {number} layer
 * @property {string} name
 * @property {string} title
 * @property {string} shape
 * @property {number[]} rows those that are sent
 * @property {number[]} columns
 * @property {string[] | null} row_labels null if its rows are the patterns
 * @property {string[]} column_labels
 * @property {Place} size of the whole
 * @property {number} offset where its numbers begin
 * @property {boolean} turned
 * @property {boolean} heat
 * @property {boolean} narrow
 * @property {number} least_scale numbers are coloured against the largest, or against this
 * @property {boolean} veiled
 * @property {boolean} lit
 * @property {number} rank
 */

/** @typedef {[row: number, column: number]} Place on the screen, whereas a Cell is in the model */

/**
 * What a table or a heat map shows, as it is written.
 * @typedef {object} Grid
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {Place} size of the whole, which may be more than was sent
 * @property {(place: Place) => number} valueAt
 * @property {number} scale the size that has the fullest colour
 * @property {boolean} veiled
 * @property {number | null} decimals
 * @property {Place | undefined} chosen
 * @property {Place[]} sources
 * @property {Place} heart what must be seen if only a part can be
 * @property {(place: Place) => Promise<void>} pick beyond the edge, it comes round to the start
 */

/** @type {Record<string, Place | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {(m: MatrixState, numbers: Float64Array, fit: Fit, bare: boolean, ui: Ui) => Content} */
export function matrix(m, numbers, fit, bare, ui) {
  const { veiled, lit, narrow } = m;
  const grid = gridOf(m, numbers, ui);
  /** @type {Attributes<HTMLElement>} */
  const handles = {
    tabindex: 0,
    "aria-label": `${m.title}, ${m.name}, ${m.shape}`,
    "data-arrows": true,
    onkeydown: (event) => onKey(event, m, ui),
    ondblclick: () => editIfWeight(m, ui),
  };
  const details = h("span", {}, h("code", {}, m.name), h("small", {}, ` ${m.shape}`));
  const patterns = !m.row_labels && !m.turned;
  return h(
    "figure",
    {
      class: classes({ "bl-matrix": true, veiled, lit, narrow, bare, patterns }),
      "data-name": m.name,
    },
    h("figcaption", { title: `${m.name}, ${m.shape}` }, h("b", {}, m.title), details),
    m.heat ? heatMap(grid, handles) : table(grid, fit, handles),
  );
}

/** @type {(m: MatrixState, numbers: Float64Array, ui: Ui) => Grid} */
function gridOf(m, numbers, ui) {
  const { page, decimals } = ui.state;
  const values = numbers.subarray(m.offset, m.offset + m.rows.length * m.columns.length);
  const [rows, columns] = labelsOf(m, ui);
  const chosen = shownPlaces(m, ui.state.chosen)[0];
  const sources = ui.state.sources.flatMap((cell) => shownPlaces(m, cell));
  const heart = turnedIfNeeded(m, chosen ?? sources[0] ?? [0, 0]);
  if (!m.row_labels) heart[0] = page.present - page.first; // so that all show the same patterns

  /** @param {Place} place */
  function valueAt(place) {
    const [i, j] = turnedIfNeeded(m, place);
    return values[i * m.columns.length + j];
  }

  return {
    rows,
    columns,
    size: turnedIfNeeded(m, m.size),
    valueAt,
    scale: scaleOf(values, m.least_scale),
    veiled: m.veiled,
    decimals,
    chosen,
    sources,
    heart: turnedIfNeeded(m, heart),
    pick: (place) => choosePlace(m, comeRound(m, place, ui), ui),
  };
}

/** @type {(m: MatrixState, ui: Ui) => [rows: string[], columns: string[]]} */
function labelsOf(m, ui) {
  return turnedIfNeeded(m, [m.row_labels ?? ui.state.patterns, m.column_labels]);
}

/** @type {(values: Float64Array, least: number) => number} */
function scaleOf(values, least) {
  let largest = least;
  for (const value of values) {
    if (Number.isFinite(value)) largest = Math.max(largest, Math.abs(value));
  }
  return largest || 1;
}

// From a Cell's order to the screen's, or back.
/** @type {<T>(m: MatrixState, pair: [T, T]) => [T, T]} */
function turnedIfNeeded(m, [first, second]) {
  return m.turned ? [second, first] : [first, second];
}

// It may be on another page. Null if it is not in this matrix.
/** @type {(m: MatrixState, cell: Cell) => Place | null} */
function placeOf(m, [kind, layer, row, column]) {
  const i = m.row_labels ? m.rows.indexOf(row) : row - m.rows[0];
  const j = m.columns.indexOf(column);
  if (kind !== m.kind || layer !== m.layer || j < 0 || (i < 0 && m.row_labels)) return null;
  return turnedIfNeeded(m, [i, j]);
}

// On any page. Null beyond the matrix's edge.
/** @type {(m: MatrixState, place: Place, ui: Ui) => Cell | null} */
function cellAt(m, place, ui) {
  const [i, j] = turnedIfNeeded(m, place);
  const row = m.row_labels ? m.rows[i] : m.rows[0] + i;
  const column = m.columns[j];
  if (row === undefined || column === undefined) return null;
  if (!m.row_labels && (row < 0 || row >= ui.state.page.total)) return null;
  return [m.kind, m.layer, row, column];
}

/** @type {(m: MatrixState, place: Place, ui: Ui) => Place} */
function comeRound(m, place, ui) {
  if (cellAt(m, place, ui)) return place;
  const [i, j] = turnedIfNeeded(m, place);
  const firstRow = m.row_labels ? 0 : -m.rows[0];
  return turnedIfNeeded(m, j < m.columns.length ? [firstRow, j] : [i, 0]);
}

/** @type {(m: MatrixState, cell: Cell | null) => Place[]} */
function shownPlaces(m, cell) {
  if (!cell) return [];
  const [kind, layer, row, column] = cell;
  const rows = row < 0 ? m.rows : [row]; // a negative row stands for them all
  return rows
    .filter((each) => m.rows.includes(each))
    .map((each) => placeOf(m, [kind, layer, each, column]))
    .filter((place) => place !== null);
}

/** @type {(m: MatrixState, place: Place, ui: Ui) => Promise<void>} */
async function choosePlace(m, place, ui) {
  const cell = cellAt(m, place, ui);
  const [i, j] = turnedIfNeeded(m, place);
  if (cell) await choose(cell, ui, `${m.row_labels?.[i]} → ${m.column_labels[j]}`);
}

// The explanation has the box in which a weight is typed.
/** @type {(m: MatrixState, ui: Ui) => void} */
function editIfWeight(m, ui) {
  if (m.kind === "weight") ui.bench?.dispatchEvent(new CustomEvent("bl-edit", { bubbles: true }));
}

/** @type {(m: MatrixState, ui: Ui) => Place | null} */
function chosenPlace(m, ui) {
  const click = unansweredClick(ui);
  const cell = click ? click.cell : ui.state.chosen;
  return cell && placeOf(m, cell);
}

/** @type {(event: KeyboardEvent, m: MatrixState, ui: Ui) => void} */
function onKey(event, m, ui) {
  const move = ARROWS[event.key];
  if (!move && event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  const place = chosenPlace(m, ui);
  if (event.key === "Escape") {
    choose(null, ui);
  } else if (!place) {
    choosePlace(m, [0, 0], ui);
  } else if (move) {
    choosePlace(m, [place[0] + move[0], place[1] + move[1]], ui);
  } else {
    editIfWeight(m, ui);
  }
}
