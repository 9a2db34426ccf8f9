// Draws a matrix as a table of numbers. When space is short, the table shows one page of the
// matrix, with buttons that lead to the rest.

import { tint } from "../shared/colours.js";
import { button, classes, h } from "../shared/html.js";
import { formatNumber } from "../shared/number_format.js";

/** @import { Attributes, Content } from "../shared/html.js" */
/** @import { Fit } from "./fit_matrices.js" */
/** @import { Grid, Position } from "./matrix.js" */

const MAX_CELL_OPACITY = 0.42;

/** @type {(grid: Grid, fit: Fit, tableAttributes: Attributes<HTMLElement>) => Content} */
export function matrixTable(grid, fit, tableAttributes) {
  const rows = pageContaining(grid.rows.length, fit.rows, grid.anchor[0]);
  const columns = pageContaining(grid.columns.length, fit.columns, grid.anchor[1]);
  const [top, left] = [rows[0], columns[0]];
  const moreRows = moreButton("⋮", "More rows", () => grid.pick([top + rows.length, left]));
  const moreColumns = moreButton("⋯", "More columns", () =>
    grid.pick([top, left + columns.length]),
  );
  const headers = [
    h("td", {}, rows.length < grid.size[0] && moreRows),
    columns.map((c) => h("th", { scope: "col" }, grid.columns[c])),
    columns.length < grid.size[1] && h("td", {}, moreColumns),
  ];
  const bodyRows = rows.map((r) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", {}, grid.rows[r])),
      columns.map((c) => tableCell(grid, r, c)),
    ),
  );
  return h(
    "table",
    tableAttributes,
    h("thead", {}, h("tr", {}, headers)),
    h("tbody", {}, bodyRows),
  );
}

// Returns the indices of the page that contains `index`. Pages do not overlap, so a click within a
// page never moves it.
/** @type {(length: number, pageSize: number, index: number) => number[]} */
export function pageContaining(length, pageSize, index) {
  const first = index - (index % pageSize);
  return Array.from({ length: Math.min(pageSize, length - first) }, (_, i) => first + i);
}

// The button is not a tab stop, because the arrow keys also lead to the next page.
/** @type {(dots: string, label: string, onclick: () => unknown) => Content} */
function moreButton(dots, label, onclick) {
  return button(dots, onclick, { "aria-label": label, title: label, tabindex: -1 });
}

/** @type {(grid: Grid, r: number, c: number) => Content} */
function tableCell({ valueAt, scale, veiled, decimals, chosen, sources, pick }, r, c) {
  /** @param {Position | undefined} position */
  function isHere(position) {
    return position?.[0] === r && position[1] === c;
  }

  const value = valueAt([r, c]);
  /** @type {Attributes<HTMLElement>} */
  const attributes = {
    class: classes({ chosen: isHere(chosen), source: sources.some(isHere) }),
    style: veiled ? null : `background-color:${tint(value / scale, MAX_CELL_OPACITY)}`,
    onclick: () => pick([r, c]),
    onpointerenter: (event) => {
      event.currentTarget.title = veiled ? "" : String(value);
    },
  };
  return h("td", attributes, veiled ? "?" : formatNumber(value, decimals));
}
