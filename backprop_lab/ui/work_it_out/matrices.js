// This widget shows the matrices in one of three layouts: the main matrices in a row, the equations
// of one phase, or all the equations.

import { selectCell } from "../shared/cell_selection.js";
import { watchSize } from "../shared/geometry.js";
import { button, classes, h, select } from "../shared/html.js";
import { patch } from "../shared/patch.js";
import { copyBytes } from "../shared/requests.js";
import { widget } from "../shared/widget.js";
import { findFit } from "./fit_matrices.js";
import { matrixFigure } from "./matrix.js";
import { pageContaining } from "./matrix_table.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Size } from "../shared/geometry.js" */
/** @import { Content, Options } from "../shared/html.js" */
/** @import { Fit } from "./fit_matrices.js" */
/** @import { MatrixState } from "./matrix.js" */
/** @typedef {import("../shared/widget.js").Ui<MatricesState, typeof local>} Ui */
/** @typedef {(MatrixState | SignState)[]} Equation */

/**
 * @typedef {object} MatricesState
 * @property {string} layout "row", "one" or "all"
 * @property {Band[]} bands
 * @property {PatternPage} page
 * @property {string[]} patterns the labels of the examples on the current page
 * @property {DataView} numbers the values of all the matrices, one matrix after another
 * @property {number | null} decimals
 * @property {Cell | null} chosen the selected cell
 * @property {Cell[]} sources the cells that the selected cell is computed from
 */

/**
 * @typedef {object} Band
 * @property {string} title
 * @property {Equation[]} equations
 */

/**
 * @typedef {object} SignState
 * @property {string} sign
 * @property {string} under
 * @property {string} hint
 */

/**
 * The range of the update's examples that Python has sent.
 * @typedef {object} PatternPage
 * @property {number} first
 * @property {number} last the index after the last example that was sent
 * @property {number} total
 * @property {number} present the index of the current example
 * @property {number} longest_label
 */

const MAX_BUTTONS = 5;
const local = {
  size: /** @type {Size | null} */ (null),
  fit: /** @type {Fit | null} */ (null),
  fittedTo: /** @type {unknown[]} */ ([]),
  scrolledTo: "", // the layout and selected cell that were last scrolled into view
};

/** @type {(state: MatricesState, ui: Ui) => Content} */
function view({ layout, bands, decimals }, ui) {
  const { size, fit, fittedTo } = ui.local;
  if (!bands || !size) return [];
  const fitInputs = [bands, decimals, size];
  if (fit && fitInputs.every((part, i) => part === fittedTo[i])) return sheet(fit, ui);
  ui.local.fittedTo = fitInputs;
  ui.local.fit = findFit(layout, ui.element, (trial) => {
    patch(ui.element, sheet(trial, ui), ui.redraw);
  });
  return sheet(ui.local.fit, ui);
}

/** @type {(fit: Fit, ui: Ui) => Content} */
function sheet(fit, ui) {
  const { layout, bands, page, decimals } = ui.state;
  const numbers = new Float64Array(copyBytes(ui.state.numbers));
  const style = [
    `--zoom:${fit.zoom}`,
    `--decimals:${Math.max(4, decimals ?? 0)}`,
    `--label:${page.longest_label}`,
  ];
  const omitted = layout === "one" && omittedEquations(bands[0].equations, fit, ui);
  return h(
    "div",
    { class: `bl-sheet-${layout}`, style: style.join(";"), after: () => revealSelection(ui) },
    bands.map((item) => band(item, numbers, fit, ui)),
    layout !== "row" && h("div", { class: "bl-pager" }, pager(fit, ui), omitted),
  );
}

// When the selection changes, the scroll position and the keyboard focus follow it.
/** @param {Ui} ui */
function revealSelection(ui) {
  const { element, state } = ui;
  const selection = String([state.layout, state.chosen]);
  if (selection === ui.local.scrolledTo) return;
  ui.local.scrolledTo = selection;
  const tables = [...element.querySelectorAll("[data-arrows]")];
  const withSelection = tables.filter((table) => table.querySelector(".chosen"));
  const focused = tables.find((table) => table === document.activeElement);
  if (focused && withSelection.includes(focused)) return;
  const target = withSelection.find((table) => table.closest(".bl-matrix.lit")) ?? withSelection[0];
  if (!(target instanceof HTMLElement)) return;
  if (focused) target.focus({ preventScroll: true });
  scrollWithin(target.closest(".bl-equation") ?? target, element);
}

// Scrolls only the box. scrollIntoView would also scroll the page or the notebook.
/** @type {(part: Element, box: Element) => void} */
function scrollWithin(part, box) {
  const [inner, outer] = [part.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top;
}

/** @type {(fit: Fit, ui: Ui) => Content} */
function pager(fit, ui) {
  const { page, bands } = ui.state;
  const shown = matricesIn(bands.flatMap(({ equations }) => equations.flat()));
  const matrix = shown.find(({ row_labels, rank }) => !row_labels && rank <= fit.rank);
  if (!matrix) return null;
  const maxShown = matrix.turned ? fit.columns : fit.rows;
  const pageSize = matrix.heat ? Infinity : maxShown;
  const indices = pageContaining(page.last - page.first, pageSize, page.present - page.first);
  const first = page.first + indices[0];
  const last = first + indices.length;
  const { total } = page;
  if (last - first >= total) return null;
  const earlier = button("‹", () => ui.ask("show_pattern", first - 1), {
    "aria-label": "Earlier patterns",
    disabled: first === 0,
  });
  const later = button("›", () => ui.ask("show_pattern", last), {
    "aria-label": "Later patterns",
    disabled: last === total,
  });
  const text = `Patterns ${first + 1}–${last} of the ${total} in this update`;
  return h("span", { class: "bl-group" }, earlier, later, text);
}

/** @type {(items: Equation) => MatrixState[]} */
function matricesIn(items) {
  return items.filter((item) => "kind" in item);
}

// Describes buttons or a drop-down that lead to the equations that did not fit.
/** @type {(equations: Equation[], fit: Fit, ui: Ui) => Content} */
function omittedEquations(equations, fit, ui) {
  const results = equations.flatMap((items) => matricesIn(items).slice(-1));
  const omitted = results.filter(({ rank }) => rank > fit.rank);

  /** @param {MatrixState} matrix */
  function show({ kind, layer, rows, columns }) {
    return selectCell([kind, layer, rows[0], columns[0]], ui, "", "follow");
  }

  if (omitted.length === 0) return null;
  /** @type {Options} */
  const options = omitted.map(({ name, title }, n) => [n, `${title}, ${name}`]);
  options.unshift(["", "choose…"]);
  const menu = select("Another equation", options, "", (n) => n && show(omitted[Number(n)]));
  const buttons = omitted.map((matrix) =>
    button(matrix.name, () => show(matrix), { title: matrix.title }),
  );
  const choice = omitted.length <= MAX_BUTTONS ? buttons : menu;
  return h("span", { class: "bl-group bl-wrap" }, "Also", choice);
}

/** @type {(band: Band, numbers: Float64Array, fit: Fit, ui: Ui) => Content} */
function band({ title, equations }, numbers, fit, ui) {
  const boxes = equations.map((items) => equation(items, numbers, fit, ui));
  return h(
    "div",
    { class: "bl-band", role: "group", "aria-label": title },
    ui.state.layout === "all" && h("h2", {}, title),
    h("div", { class: "bl-equations" }, boxes),
  );
}

/** @type {(items: Equation, numbers: Float64Array, fit: Fit, ui: Ui) => Content} */
function equation(items, numbers, fit, ui) {
  const shown = matricesIn(items).filter(({ rank }) => rank <= fit.rank);
  if (shown.length === 0) return null;
  const parts = items.map((item) => {
    if ("sign" in item) return operator(item);
    if (!shown.includes(item)) return null;
    const previous = shown[shown.indexOf(item) - 1];
    return matrixFigure(item, numbers, fit, hasSameRows(previous, item), ui);
  });
  const lit = shown.some((item) => item.lit);
  return h("div", { class: classes({ "bl-equation": true, lit }) }, parts);
}

// A matrix with the same row labels as its left neighbour does not repeat them.
/** @type {(previous: MatrixState | undefined, matrix: MatrixState) => boolean} */
function hasSameRows(previous, matrix) {
  if (!previous || [previous, matrix].some(({ turned, heat }) => turned || heat)) return false;
  return String(previous.row_labels) === String(matrix.row_labels);
}

/** @param {SignState} item */
function operator({ sign, under, hint }) {
  return h("div", { class: "bl-sign", title: hint }, sign, under && h("small", {}, under));
}

export default widget({ view, local, start: watchSize });
