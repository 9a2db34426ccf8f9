// Small pictures with their names, as large as there is room for.

import { button, h } from "../shared/html.js";
import { watchRoom } from "../shared/available_space.js";
import { tile, tilesIn } from "../shared/tile.js";
import { widget } from "../shared/widget.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Room } from "../shared/available_space.js" */
/** @import { TileShape } from "../shared/tile.js" */
/** @typedef {import("../shared/widget.js").Ui<MosaicState, typeof local>} Ui */

/**
 * @typedef {object} MosaicState
 * @property {string[]} names
 * @property {TileShape} shape
 * @property {DataView} tiles
 * @property {number[]} [rows] the example that a click on each tries
 */

const GAP = 8;
const LARGEST = 180;
const local = { room: /** @type {Room | null} */ (null) };

/** @type {(state: MosaicState, ui: Ui) => Content} */
function view({ names, shape, tiles, rows }, ui) {
  const { room } = ui.local;
  if (!names || !room) return [];
  const { columns, side } = bestGrid(names.length, room);
  const figures = tilesIn(tiles, 0, shape, names.length).map((shades, i) =>
    h("figure", {}, h("figcaption", {}, names[i]), tile(shape, shades, `height:${side}px`)),
  );
  const buttons = rows?.map((row, i) => button(figures[i], () => ui.ask("try_example", row)));
  const style = `grid-template-columns:repeat(${columns},${side}px)`;
  return h("div", { style }, buttons ?? figures);
}

/** @type {(count: number, room: Room) => { columns: number, side: number }} */
function bestGrid(count, { width, height, type }) {
  let best = { columns: 1, side: 0 };
  for (let columns = count; columns >= 1; columns -= 1) {
    const tall = height / Math.ceil(count / columns) - 1.3 * type - GAP / 2;
    const side = Math.floor(Math.min(width / columns - GAP, tall, LARGEST));
    if (side > best.side) best = { columns, side };
  }
  return best;
}

export default widget({ view, local, start: watchRoom });
