// This widget is a grid of labelled tiles, drawn as large as the space allows.

import { watchSize } from "../shared/geometry.js";
import { button, h } from "../shared/html.js";
import { splitTiles, tile } from "../shared/tile.js";
import { widget } from "../shared/widget.js";

/** @import { Size } from "../shared/geometry.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { TileShape } from "../shared/tile.js" */
/** @typedef {import("../shared/widget.js").Ui<MosaicState, typeof local>} Ui */

/**
 * @typedef {object} MosaicState
 * @property {string[]} names
 * @property {TileShape} shape
 * @property {DataView} tiles
 * @property {number[]} [rows] for each tile, the example that a click on it tries
 */

const GAP = 8;
const MAX_TILE_SIDE = 180;
const CAPTION_HEIGHT = 1.3; // times the font size

const local = { size: /** @type {Size | null} */ (null) };

/** @type {(state: MosaicState, ui: Ui) => Content} */
function view({ names, shape, tiles, rows }, ui) {
  const { size } = ui.local;
  if (!names || !size) return [];
  const { columns, side } = bestGrid(names.length, size);
  const figures = splitTiles(tiles, 0, shape, names.length).map((shades, i) =>
    h("figure", {}, h("figcaption", {}, names[i]), tile(shape, shades, `height:${side}px`)),
  );
  const buttons = rows?.map((row, i) => button(figures[i], () => ui.ask("try_example", row)));
  const style = `grid-template-columns:repeat(${columns},${side}px)`;
  return h("div", { style }, buttons ?? figures);
}

// Finds the number of columns that gives the largest tiles.
/** @type {(count: number, size: Size) => { columns: number, side: number }} */
function bestGrid(count, { width, height, fontSize }) {
  let best = { columns: 1, side: 0 };
  for (let columns = count; columns >= 1; columns -= 1) {
    const maxHeight = height / Math.ceil(count / columns) - CAPTION_HEIGHT * fontSize - GAP / 2;
    const side = Math.floor(Math.min(width / columns - GAP, maxHeight, MAX_TILE_SIDE));
    if (side > best.side) best = { columns, side };
  }
  return best;
}

export default widget({ view, local, start: watchSize });
