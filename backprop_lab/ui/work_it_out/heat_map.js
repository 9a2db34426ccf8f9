// Draws a matrix that is too large for a table as a heat map, with one stretched pixel for each
// number.

import { paintShades } from "../shared/colours.js";
import { h } from "../shared/html.js";
import { formatNumber } from "../shared/number_format.js";

/** @import { Attributes, Content, On } from "../shared/html.js" */
/** @import { Grid, Position } from "./matrix.js" */

// These sizes are in ems.
const MAX_SIDE = 9;
const MAX_CELL_WIDTH = 1.2;
const MAX_CELL_HEIGHT = 1.4;

/** @type {(value: number, min: number, max: number) => number} */
function clamp(value, min, max) {
  return Math.max(min, Math.min(max, value));
}

/** @type {(grid: Grid, attributes: Attributes<HTMLElement>) => Content} */
export function heatMap(grid, attributes) {
  const { rows, columns, valueAt, veiled, chosen, sources } = grid;
  const width = columns.length;
  const height = rows.length;
  const cellWidth = Math.min(MAX_SIDE / width, MAX_CELL_WIDTH);
  const cellHeight = Math.min(MAX_SIDE / height, MAX_CELL_HEIGHT);

  /** @type {(event: MouseEvent & On<HTMLCanvasElement>) => Position} */
  function positionUnder({ offsetX, offsetY, currentTarget: map }) {
    const row = clamp(Math.floor((height * offsetY) / map.clientHeight), 0, height - 1);
    const column = clamp(Math.floor((width * offsetX) / map.clientWidth), 0, width - 1);
    return [row, column];
  }

  /** @param {MouseEvent & On<HTMLCanvasElement>} event */
  function showTooltip(event) {
    const [r, c] = positionUnder(event);
    const value = veiled ? "?" : formatNumber(valueAt([r, c]), grid.decimals);
    const tip = `${rows[r]}, ${columns[c]}: ${value}`;
    event.currentTarget.parentElement?.setAttribute("data-tip", tip);
  }

  // Outlines positions that form a row, a column or a single cell.
  /** @type {(positions: Position[], className: string) => Content} */
  function outline(positions, className) {
    const [rowIndices, columnIndices] = [positions.map(([r]) => r), positions.map(([, c]) => c)];
    const [top, bottom] = [Math.min(...rowIndices), Math.max(...rowIndices)];
    const [left, right] = [Math.min(...columnIndices), Math.max(...columnIndices)];
    const style = [
      `top:${top * cellHeight}em`,
      `left:${left * cellWidth}em`,
      `height:${(bottom - top + 1) * cellHeight}em`,
      `width:${(right - left + 1) * cellWidth}em`,
    ];
    return h("i", { class: className, style: style.join(";") });
  }

  const canvas = h("canvas", {
    width,
    height,
    style: `width:${width * cellWidth}em;height:${height * cellHeight}em`,
    after: (element) => paint(element, grid),
    onmousemove: showTooltip,
    onclick: (event) => grid.pick(positionUnder(event)),
  });
  const outlines = [
    sources.length > 0 && outline(sources, "source"),
    chosen && outline([chosen], "chosen"),
  ];
  return h(
    "div",
    { class: "bl-heat", role: "group", ...attributes },
    h("div", { class: "bl-heat-columns" }, firstAndLast(columns)),
    h("div", { class: "bl-heat-rows" }, firstAndLast(rows)),
    h("div", { class: "bl-heat-map" }, canvas, outlines),
  );
}

/** @param {string[]} names */
function firstAndLast(names) {
  return [h("span", {}, names[0]), names.length > 1 && h("span", {}, names.at(-1))];
}

/** @type {(canvas: HTMLCanvasElement, grid: Grid) => void} */
function paint(canvas, { rows, columns, valueAt, scale, veiled }) {
  const values = rows.flatMap((row, r) => columns.map((column, c) => valueAt([r, c])));
  paintShades(canvas, veiled ? [] : values, scale);
}
