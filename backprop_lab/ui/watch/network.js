// This widget is the network diagram, with the inputs on the left and the outputs on the right.
// Throughout the file, k is the index of a layer, and i and j are indices of units.

import { selectCell } from "../shared/cell_selection.js";
import { tint } from "../shared/colours.js";
import { LABEL_HEIGHT, textWidth, watchSize } from "../shared/geometry.js";
import { classes, h } from "../shared/html.js";
import { formatCompact, formatNumber } from "../shared/number_format.js";
import { copyBytes } from "../shared/requests.js";
import { splitTiles, tile } from "../shared/tile.js";
import { widget } from "../shared/widget.js";
import { NAME_AND_BIAS_LENGTH, VALUE_LABEL_LENGTH, layOutNetwork } from "./network_layout.js";
import { isLit, weightLinks } from "./weight_links.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Box, Size } from "../shared/geometry.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { TileShape } from "../shared/tile.js" */
/** @import { Column } from "./network_layout.js" */
/** @typedef {import("../shared/widget.js").Ui<NetworkState, typeof local>} Ui */

/**
 * @typedef {object} NetworkState
 * @property {LayerState[]} layers
 * @property {DataView} values a value for each unit in `names`, or NaN if it is not yet computed
 * @property {DataView} weights the weights of each layer that has links, row by row, biases last
 * @property {DataView} tiles
 * @property {Lit | null} lit the unit and links to highlight
 * @property {string} summary
 */

/**
 * @typedef {object} LayerState
 * @property {number} size
 * @property {string[]} names the names of the units that Python sent, which may not be all
 * @property {string[]} own_names the units' names in the data, if they have any
 * @property {number[]} off the indices of the units that are switched off
 * @property {Cell} cell the cell that holds the first unit's value
 * @property {TileShape | null} tile
 * @property {boolean} is_image whether one tile stands for all the layer's units
 * @property {boolean} has_links whether the weights from the previous layer were sent
 * @property {boolean} has_biases whether the biases were sent
 */

/**
 * @typedef {object} Lit
 * @property {[k: number, i: number] | null} unit
 * @property {[k: number, i: number, j: number][]} links
 * @property {string} flow "up" in the forward pass, "down" in the backward pass, or ""
 */

/**
 * The numbers and layout that one frame is drawn from.
 * @typedef {object} Drawing
 * @property {Column[]} columns
 * @property {Float64Array[]} values the units' values in each layer
 * @property {(Float64Array | null)[]} weights the weights out of each layer
 * @property {number} maxWeight the magnitude of weight that gets the thickest link
 * @property {number} fontSize
 * @property {Box[]} taken the boxes that the units and their labels cover
 */

const MIN_WEIGHT_SCALE = 2; // so that small weights get thin links
const MAX_UNIT_OPACITY = 0.45;
const LABEL_OFFSET = 0.7; // from an edge to the middle of its label, times the font size

const local = { size: /** @type {Size | null} */ (null) };

/** @type {(state: NetworkState, ui: Ui) => Content} */
function view(state, ui) {
  const { size } = ui.local;
  if (!state.layers || !size || size.height < 3 * size.fontSize) return [];
  const { columns, note } = layOutNetwork(state.layers, size);
  const drawing = drawingOf(state, columns, size.fontSize);
  const noteY = size.height - LABEL_OFFSET * size.fontSize;
  const picture = h(
    "svg",
    { role: "img", "aria-label": state.summary },
    columns.slice(1).map((_, k) => weightLinks(k, drawing, ui)),
    columns.map(({ centres }, k) => centres.map((_, i) => unit(k, i, drawing, ui))),
    h("text", { x: size.width / 2, y: noteY, class: "quiet" }, note),
  );
  return [picture, unitTiles(state, columns)];
}

/** @type {(numbers: Float64Array, lengths: number[]) => Float64Array[]} */
function splitByLengths(numbers, lengths) {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return numbers.subarray(end - length, end);
  });
}

/** @type {(state: NetworkState, columns: Column[], fontSize: number) => Drawing} */
function drawingOf({ layers, values, weights }, columns, fontSize) {
  const allWeights = new Float64Array(copyBytes(weights));
  const weightCounts = layers.slice(1).map((layer, k) => {
    return layer.has_links ? (layers[k].size + 1) * layer.size : 0;
  });
  const matrices = splitByLengths(allWeights, weightCounts);
  const unitCounts = layers.map(({ names }) => names.length);
  return {
    columns,
    values: splitByLengths(new Float64Array(copyBytes(values)), unitCounts),
    weights: matrices.map((matrix) => (matrix.length ? matrix : null)),
    maxWeight: Math.max(MIN_WEIGHT_SCALE, ...allWeights.map(Math.abs)),
    fontSize,
    taken: columns.flatMap((column) => boxesCoveredBy(column, fontSize)),
  };
}

/** @type {(column: Column, fontSize: number) => Box[]} */
function boxesCoveredBy({ centres, side, name, bias }, fontSize) {
  const width = textWidth(bias === "above" ? NAME_AND_BIAS_LENGTH : VALUE_LABEL_LENGTH, fontSize);
  const label = { width, height: LABEL_HEIGHT * fontSize };
  const offset = side / 2 + LABEL_OFFSET * fontSize;
  return centres.flatMap(({ x, y }) => [
    { x, y, width: side, height: side },
    ...(name === "above" ? [{ x, y: y - offset, ...label }] : []),
    ...(bias === "below" ? [{ x, y: y + offset, ...label }] : []),
  ]);
}

/** @type {(state: NetworkState, columns: Column[]) => Content} */
function unitTiles({ layers, tiles: bytes }, columns) {
  let start = 0;
  return layers.map(({ tile: shape, names }, k) => {
    if (!shape) return [];
    const shades = splitTiles(bytes, start, shape, names.length);
    start += names.length * shape.rows * shape.columns;
    const { centres, side } = columns[k];
    return centres.map(({ x, y }, i) => {
      const corner = `left:${x - side / 2}px;top:${y - side / 2}px`;
      return tile(shape, shades[i], `${corner};width:${side}px;height:${side}px`);
    });
  });
}

/** @type {(k: number, i: number, drawing: Drawing, ui: Ui) => Content} */
function unit(k, i, drawing, ui) {
  const { layers, lit } = ui.state;
  const { names, own_names, cell, off } = layers[k];
  const [kind, layer, example] = cell;
  const { centres, margin, side } = drawing.columns[k];
  const value = drawing.values[k][i];
  const tooltip = Number.isNaN(value) ? "not worked out yet" : formatNumber(value);
  const marginPosition =
    k === 0 ? { x: -side / 2 - 6, class: "end" } : { x: side / 2 + 6, class: "start" };
  const isHighlighted = String(lit?.unit) === String([k, i]);
  return h("g", { transform: `translate(${centres[i].x} ${centres[i].y})` }, [
    h(
      "g",
      {
        class: classes({ "bl-unit": true, off: off.includes(i), lit: isHighlighted }),
        onclick: () => selectCell([kind, layer, example, i], ui),
      },
      unitShape(k, value, drawing, ui),
      nameAndValue(k, i, drawing, ui),
      margin[i] && h("text", marginPosition, margin[i]),
      h("title", {}, `${own_names[i] ?? names[i]}: ${tooltip}`),
    ),
    biasLabel(k, i, drawing, ui),
  ]);
}

/** @type {(k: number, value: number, drawing: Drawing, ui: Ui) => Content} */
function unitShape(k, value, { columns, values }, ui) {
  const { side } = columns[k];
  const { tile: hasTile, cell } = ui.state.layers[k];
  if (hasTile) {
    const [corner, length] = [-side / 2 - 0.5, side + 1];
    const frame = { x: corner, y: corner, width: length, height: length, rx: 4 };
    return h("rect", { ...frame, class: "bl-ground" });
  }
  // Deltas are often tiny, so their colours are scaled to the layer's largest delta.
  const scale = Math.max(cell[0] === "delta" ? 1e-12 : 1, ...values[k].map(Math.abs));
  return [
    h("circle", { r: side / 2, class: "bl-ground" }),
    h("circle", { r: side / 2, fill: tint(value / scale, MAX_UNIT_OPACITY) }),
  ];
}

/** @type {(k: number, i: number, drawing: Drawing, ui: Ui) => Content} */
function nameAndValue(k, i, { columns, values, fontSize }, ui) {
  const { names, cell, off } = ui.state.layers[k];
  const { name: position, value: showsValue, bias, side } = columns[k];
  const above = -side / 2 - LABEL_OFFSET * fontSize;
  const name = showsValue && cell[0] === "delta" ? `δ ${names[i]}` : names[i];
  let value = Number.isNaN(values[k][i]) ? "?" : formatCompact(values[k][i], 3);
  if (off.includes(i)) value = "off";
  if (bias === "above") return h("text", { x: -2 * fontSize, y: above, class: "name end" }, name);
  if (position === "above") {
    const words = [h("tspan", { class: "name" }, name), showsValue && ` = ${value}`];
    return h("text", { y: above }, words);
  }
  if (position === "inside" && showsValue) {
    return [
      h("text", { y: -0.62 * fontSize, class: "name" }, name),
      h("text", { y: 0.62 * fontSize }, value),
    ];
  }
  return position && h("text", {}, name);
}

/** @type {(k: number, j: number, drawing: Drawing, ui: Ui) => Content} */
function biasLabel(k, j, { columns, weights, fontSize }, ui) {
  const { layers, lit } = ui.state;
  const { bias: position, side } = columns[k];
  const incoming = weights[k - 1];
  if (!position || !incoming) return null;
  const biasRow = layers[k - 1].size;
  const isAbove = position === "above";
  const attributes = {
    x: isAbove ? -1.6 * fontSize : 0,
    y: isAbove ? -side / 2 - LABEL_OFFSET * fontSize : side / 2 + 0.8 * fontSize,
    class: classes({ "bl-bias": true, start: isAbove, lit: isLit(lit, k - 1, biasRow, j) }),
    onclick: () => selectCell(["weight", k - 1, biasRow, j], ui, `bias → ${layers[k].names[j]}`),
  };
  return h("text", attributes, `bias ${formatCompact(incoming[biasRow * layers[k].size + j])}`);
}

export default widget({ view, local, start: watchSize });
