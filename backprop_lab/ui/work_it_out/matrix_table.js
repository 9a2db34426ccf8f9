// A matrix as a table of numbers. Where room is short it shows a part, and dots that lead on.

import { tint } from "../shared/colours.js";
import { button, classes, h } from "../shared/html.js";
import { short } from "../shared/number_format.js";

/** @import { Fit } from "./fit_matrices.js" */
/** @import { Attributes, Content } from "../shared/html.js" */
/** @import { Grid, Place } from "./matrix.js" */

/** @type {(grid: Grid, fit: Fit, handles: Attributes<HTMLElement>) => Content} */
export function table(grid, fit, handles) {
  const rows = partOf(grid.rows.length, fit.rows, grid.heart[0]);
  const columns = partOf(grid.columns.length, fit.columns, grid.heart[1]);
  const [top, left] = [rows[0], columns[0]];
  const moreRows = more("⋮", "More rows", () => grid.pick([top + rows.length, left]));
  const moreColumns = more("⋯", "More columns", () => grid.pick([top, left + columns.length]));
  const heads = [
    h("td", {}, rows.length < grid.size[0] && moreRows),
    columns.map((c) => h("th", { scope: "col" }, grid.columns[c])),
    columns.length < grid.size[1] && h("td", {}, moreColumns),
  ];
  const lines = rows.map((r) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", {}, grid.rows[r])),
      columns.map((c) => cell(grid, r, c)),
    ),
  );
  return h("table", handles, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, lines));
}

// The parts do not overlap, so a click within one never moves it.
/** @type {(length: number, most: number, wanted: number) => number[]} */
export function partOf(length, most, wanted) {
  const first = wanted - (wanted % most);
  return Array.from({ length: Math.min(most, length - first) }, (_, i) => first + i);
}

// The arrow keys lead on too, so it is no tab stop.
/** @type {(dots: string, label: string, onclick: () => unknown) => Content} */
function more(dots, label, onclick) {
  return button(dots, onclick, { "aria-label": label, title: label, tabindex: -1 });
}

/** @type {(grid: Grid, r: number, c: number) => Content} */
function cell({ valueAt, scale, veiled, decimals, chosen, sources, pick }, r, c) {
  /** @param {Place | undefined} place */
  function isHere(place) {
    return place?.[0] === r && place[1] === c;
  }

  const value = valueAt([r, c]);
  /** @type {Attributes<HTMLElement>} */
  const attributes = {
    class: classes({ chosen: isHere(chosen), source: sources.some(isHere) }),
    style: veiled ? null : `background-color:${tint(value / scale, 0.42)}`,
    onclick: () => pick([r, c]),
    onpointerenter: (event) => {
      event.currentTarget.title = veiled ? "" : String(value);
    },
  };
  return h("td", attributes, veiled ? "?" : short(value, decimals));
}
