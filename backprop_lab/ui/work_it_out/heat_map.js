// A matrix that is too large for a table: one pixel for each number, stretched.

import { paintShades } from "../shared/colours.js";
import { h } from "../shared/html.js";
import { short } from "../shared/number_format.js";

/** @import { Attributes, Content, On } from "../shared/html.js" */
/** @import { Grid, Place } from "./matrix.js" */

const SIDE = 9; // in ems; the square that it tries to fit in

/** @type {(value: number, least: number, most: number) => number} */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** @type {(grid: Grid, handles: Attributes<HTMLElement>) => Content} */
export function heatMap(grid, handles) {
  const { rows, columns, valueAt, veiled, chosen, sources } = grid;
  const width = columns.length;
  const height = rows.length;
  const cellWidth = Math.min(SIDE / width, 1.2);
  const cellHeight = Math.min(SIDE / height, 1.4);

  /** @type {(event: MouseEvent & On<HTMLCanvasElement>) => Place} */
  function placeUnder({ offsetX, offsetY, currentTarget: map }) {
    const row = clamp(Math.floor((height * offsetY) / map.clientHeight), 0, height - 1);
    const column = clamp(Math.floor((width * offsetX) / map.clientWidth), 0, width - 1);
    return [row, column];
  }

  /** @param {MouseEvent & On<HTMLCanvasElement>} event */
  function showTip(event) {
    const [r, c] = placeUnder(event);
    const value = veiled ? "?" : short(valueAt([r, c]), grid.decimals);
    const tip = `${rows[r]}, ${columns[c]}: ${value}`;
    event.currentTarget.parentElement?.setAttribute("data-tip", tip);
  }

  // The places form a row, a column or one cell.
  /** @type {(places: Place[], name: string) => Content} */
  function outline(places, name) {
    const [down, across] = [places.map(([r]) => r), places.map(([, c]) => c)];
    const [top, bottom] = [Math.min(...down), Math.max(...down)];
    const [left, right] = [Math.min(...across), Math.max(...across)];
    const style = [
      `top:${top * cellHeight}em`,
      `left:${left * cellWidth}em`,
      `height:${(bottom - top + 1) * cellHeight}em`,
      `width:${(right - left + 1) * cellWidth}em`,
    ];
    return h("i", { class: name, style: style.join(";") });
  }

  const canvas = h("canvas", {
    width,
    height,
    style: `width:${width * cellWidth}em;height:${height * cellHeight}em`,
    after: (element) => paint(element, grid),
    onmousemove: showTip,
    onclick: (event) => grid.pick(placeUnder(event)),
  });
  const outlines = [
    sources.length > 0 && outline(sources, "source"),
    chosen && outline([chosen], "chosen"),
  ];
  return h(
    "div",
    { class: "bl-heat", role: "group", ...handles },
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
