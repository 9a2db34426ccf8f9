// The network, from its inputs on the left to its outputs on the right. k counts the layers.

import { choose } from "../shared/cell_selection.js";
import { tint } from "../shared/colours.js";
import { classes, h } from "../shared/html.js";
import { textWidth } from "../shared/label_placement.js";
import { isLit, links } from "./weight_links.js";
import { layOut } from "./network_layout.js";
import { brief, short } from "../shared/number_format.js";
import { watchRoom } from "../shared/available_space.js";
import { tile, tilesIn } from "../shared/tile.js";
import { bufferOf } from "../shared/updates.js";
import { widget } from "../shared/widget.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Box } from "../shared/label_placement.js" */
/** @import { Column } from "./network_layout.js" */
/** @import { Room } from "../shared/available_space.js" */
/** @import { TileShape } from "../shared/tile.js" */
/** @typedef {import("../shared/widget.js").Ui<NetworkState, typeof local>} Ui */

/**
 * @typedef {object} NetworkState
 * @property {LayerState[]} layers
 * @property {DataView} values of each unit that is sent; NaN until the walk has come to it
 * @property {DataView} weights for each layer that has links, row after row, the biases last
 * @property {DataView} tiles
 * @property {Lit | null} lit
 * @property {string} summary
 */

/**
 * @typedef {object} LayerState
 * @property {number} size
 * @property {string[]} names of the units that are sent
 * @property {string[]} own_names what the data call them, if anything
 * @property {number[]} off
 * @property {Cell} cell of the first unit's value
 * @property {TileShape | null} tile
 * @property {boolean} is_image then one tile stands for all its units
 * @property {boolean} has_links from the layer before
 * @property {boolean} has_biases that are sent
 */

/**
 * @typedef {object} Lit
 * @property {[k: number, i: number] | null} unit
 * @property {[k: number, i: number, j: number][]} links
 * @property {string} flow up or down, in a walk through the update
 */

/**
 * What the parts of one frame are drawn from.
 * @typedef {object} Drawing
 * @property {Column[]} columns
 * @property {Float64Array[]} values by layer
 * @property {(Float64Array | null)[]} weights out of each layer
 * @property {number} largest the size of weight that gets the thickest link
 * @property {number} type
 * @property {Box[]} taken by the units and their labels
 */

const local = { room: /** @type {Room | null} */ (null) };

/** @type {(state: NetworkState, ui: Ui) => Content} */
function view(state, ui) {
  const { room } = ui.local;
  if (!state.layers || !room || room.height < 3 * room.type) return [];
  const { columns, note } = layOut(state.layers, room);
  const drawing = drawingOf(state, columns, room.type);
  const picture = h(
    "svg",
    { role: "img", "aria-label": state.summary },
    columns.slice(1).map((_, k) => links(k, drawing, ui)),
    columns.map(({ places }, k) => places.map((_, i) => unit(k, i, drawing, ui))),
    h("text", { x: room.width / 2, y: room.height - 0.7 * room.type, class: "quiet" }, note),
  );
  return [picture, tiles(state, columns)];
}

/** @type {(numbers: Float64Array, lengths: number[]) => Float64Array[]} */
function cutUp(numbers, lengths) {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return numbers.subarray(end - length, end);
  });
}

/** @type {(state: NetworkState, columns: Column[], type: number) => Drawing} */
function drawingOf({ layers, values, weights }, columns, type) {
  const all = new Float64Array(bufferOf(weights));
  const counts = layers.slice(1).map((layer, k) => {
    return layer.has_links ? (layers[k].size + 1) * layer.size : 0;
  });
  const units = layers.map(({ names }) => names.length);
  return {
    columns,
    values: cutUp(new Float64Array(bufferOf(values)), units),
    weights: cutUp(all, counts).map((each) => (each.length ? each : null)),
    largest: Math.max(2, ...all.map(Math.abs)),
    type,
    taken: columns.flatMap((column) => roomTakenBy(column, type)),
  };
}

/** @type {(column: Column, type: number) => Box[]} */
function roomTakenBy({ places, side, name, bias }, type) {
  const label = { width: textWidth(bias === "above" ? 14 : 11, type), height: 1.25 * type };
  const away = side / 2 + 0.7 * type;
  return places.flatMap(({ x, y }) => [
    { x, y, width: side, height: side },
    ...(name === "above" ? [{ x, y: y - away, ...label }] : []),
    ...(bias === "below" ? [{ x, y: y + away, ...label }] : []),
  ]);
}

/** @type {(state: NetworkState, columns: Column[]) => Content} */
function tiles({ layers, tiles: bytes }, columns) {
  let start = 0;
  return layers.map(({ tile: shape, names }, k) => {
    if (!shape) return [];
    const shades = tilesIn(bytes, start, shape, names.length);
    start += names.length * shape.rows * shape.columns;
    const { places, side } = columns[k];
    return places.map(({ x, y }, i) => {
      const corner = `left:${x - side / 2}px;top:${y - side / 2}px`;
      return tile(shape, shades[i], `${corner};width:${side}px;height:${side}px`);
    });
  });
}

/** @type {(k: number, i: number, drawing: Drawing, ui: Ui) => Content} */
function unit(k, i, drawing, ui) {
  const { layers, lit } = ui.state;
  const { names, own_names, cell, off } = layers[k];
  const [kind, layer, pattern] = cell;
  const { places, margin, side } = drawing.columns[k];
  const value = drawing.values[k][i];
  const tip = Number.isNaN(value) ? "not worked out yet" : short(value);
  const beside = k === 0 ? { x: -side / 2 - 6, class: "end" } : { x: side / 2 + 6, class: "start" };
  const isOn = String(lit?.unit) === String([k, i]);
  return h("g", { transform: `translate(${places[i].x} ${places[i].y})` }, [
    h(
      "g",
      {
        class: classes({ "bl-unit": true, off: off.includes(i), lit: isOn }),
        onclick: () => choose([kind, layer, pattern, i], ui),
      },
      outline(k, value, drawing, ui),
      nameAndValue(k, i, drawing, ui),
      margin[i] && h("text", beside, margin[i]),
      h("title", {}, `${own_names[i] ?? names[i]}: ${tip}`),
    ),
    biasLabel(k, i, drawing, ui),
  ]);
}

/** @type {(k: number, value: number, drawing: Drawing, ui: Ui) => Content} */
function outline(k, value, { columns, values }, ui) {
  const { side } = columns[k];
  const { tile: hasTile, cell } = ui.state.layers[k];
  if (hasTile) {
    const [corner, length] = [-side / 2 - 0.5, side + 1];
    const frame = { x: corner, y: corner, width: length, height: length, rx: 4 };
    return h("rect", { ...frame, class: "bl-ground" });
  }
  // Deltas are often tiny, so they are coloured against the largest of them.
  const scale = Math.max(cell[0] === "delta" ? 1e-12 : 1, ...values[k].map(Math.abs));
  return [
    h("circle", { r: side / 2, class: "bl-ground" }),
    h("circle", { r: side / 2, fill: tint(value / scale, 0.45) }),
  ];
}

/** @type {(k: number, i: number, drawing: Drawing, ui: Ui) => Content} */
function nameAndValue(k, i, { columns, values, type }, ui) {
  const { names, cell, off } = ui.state.layers[k];
  const { name: where, value: showsValue, bias, side } = columns[k];
  const above = -side / 2 - 0.7 * type;
  const name = showsValue && cell[0] === "delta" ? `δ ${names[i]}` : names[i];
  let value = Number.isNaN(values[k][i]) ? "?" : brief(values[k][i], 3);
  if (off.includes(i)) value = "off";
  if (bias === "above") return h("text", { x: -2 * type, y: above, class: "name end" }, name);
  if (where === "above") {
    const words = [h("tspan", { class: "name" }, name), showsValue && ` = ${value}`];
    return h("text", { y: above }, words);
  }
  if (where === "inside" && showsValue) {
    return [
      h("text", { y: -0.62 * type, class: "name" }, name),
      h("text", { y: 0.62 * type }, value),
    ];
  }
  return where && h("text", {}, name);
}

/** @type {(k: number, j: number, drawing: Drawing, ui: Ui) => Content} */
function biasLabel(k, j, { columns, weights, type }, ui) {
  const { layers, lit } = ui.state;
  const { bias: where, side } = columns[k];
  const into = weights[k - 1];
  if (!where || !into) return null;
  const row = layers[k - 1].size;
  const start = where === "above";
  const attributes = {
    x: start ? -1.6 * type : 0,
    y: start ? -side / 2 - 0.7 * type : side / 2 + 0.8 * type,
    class: classes({ "bl-bias": true, start, lit: isLit(lit, k - 1, row, j) }),
    onclick: () => choose(["weight", k - 1, row, j], ui, `bias → ${layers[k].names[j]}`),
  };
  return h("text", attributes, `bias ${brief(into[row * layers[k].size + j])}`);
}

export default widget({ view, local, start: watchRoom });
