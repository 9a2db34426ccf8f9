// This widget draws the decision boundary: the network's prediction at every point of the plane.
// The picture is square, so that both axes have the same scale. From back to front, it has the
// colours, the lines that move, and the dots and axes that stay still.

import {
  LABEL_HEIGHT,
  claimFreeBox,
  interpolate,
  pointerPosition,
  textWidth,
  truncateMiddle,
  watchSize,
} from "../shared/geometry.js";
import { h } from "../shared/html.js";
import { copyBytes } from "../shared/requests.js";
import { widget } from "../shared/widget.js";
import { contour } from "./contour.js";

/** @import { Box, Point, Size } from "../shared/geometry.js" */
/** @import { Content, On } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */
/** @import { Segment } from "./contour.js" */
/** @typedef {import("../shared/widget.js").Ui<SurfaceState, typeof local>} Ui */
/** @typedef {{ left: number, side: number, fontSize: number }} Square */

/**
 * @typedef {object} SurfaceState
 * @property {Backdrop} backdrop the parts of the picture that depend only on the data
 * @property {DataView} answers the predicted colour's index at each grid point, lowest row first
 * @property {DataView} leads the margin of each prediction over the runner-up, from 0 to 1
 * @property {string[]} line_names the names of the first hidden layer's units
 * @property {DataView} net_inputs a grid for each of those units, whose line is where it is 0
 * @property {Request} click the request that a click sends, with x and y appended
 * @property {[x: number, y: number] | null} tried the input that is in "Try it"
 */

/**
 * @typedef {object} Backdrop
 * @property {SurfaceAxis[]} axes
 * @property {DotGroup[]} dots
 * @property {number} dot_size
 * @property {string[]} colours
 * @property {boolean} has_boundary
 */

/**
 * @typedef {object} SurfaceAxis
 * @property {string} name
 * @property {[at: number, text: string][]} ticks
 */

/**
 * @typedef {object} DotGroup
 * @property {string} colour
 * @property {[x: number, y: number][]} points
 * @property {boolean} held_out whether the points belong to the test set
 * @property {string} text a label to write on each dot
 */

const MAX_NAMED_LINES = 8;
const LABEL_POSITIONS = [0.08, 0.92, 0.25, 0.75, 0.5]; // fractions of a line, best first
const MAX_ALPHA = 150; // out of 255
const MARGIN_EXPONENT = 0.55;

const local = { size: /** @type {Size | null} */ (null) };

/** @type {(state: SurfaceState, ui: Ui) => Content} */
function view(state, ui) {
  const { size } = ui.local;
  if (!state.backdrop || !size) return [];
  const { backdrop } = state;
  const square = fitSquare(size, backdrop);
  const predictions = new Uint8Array(copyBytes(state.answers));
  const margins = new Float32Array(copyBytes(state.leads));
  const boundary = backdrop.has_boundary ? contour(predictions, margins) : [];
  const style = `left:${square.left}px;width:${square.side}px;height:${square.side}px`;
  return [
    h(
      "div",
      { class: "bl-square", style, onclick: (event) => onClick(event, ui) },
      predictionCanvas(predictions, margins, backdrop),
      h(
        "svg",
        { "aria-hidden": "true" },
        hiddenLines(state, square),
        h("path", { class: "bl-boundary", d: pathOf(boundary, square) }),
      ),
    ),
    h("svg", { class: "bl-backdrop", "aria-hidden": "true" }, [
      h("g", { transform: `translate(${square.left} 0)` }, [
        backdrop.dots.map((group) => dots(group, backdrop.dot_size, square)),
        axes(backdrop, square),
        state.tried && triedMarker(state.tried, square),
      ]),
    ]),
  ];
}

/** @type {(event: MouseEvent & On<Element>, ui: Ui) => Promise<void>} */
function onClick(event, ui) {
  const { x, y } = pointerPosition(event);
  return ui.ask(...ui.state.click, x, y);
}

/** @type {(input: [x: number, y: number], square: Square) => Content} */
function triedMarker([inputX, inputY], square) {
  if (Math.min(inputX, inputY) < 0 || Math.max(inputX, inputY) > 1) return null;
  const { x, y } = toPixels({ x: inputX, y: inputY }, square);
  return ["bl-tried halo", "bl-tried"].map((className) =>
    h("circle", { cx: x, cy: y, r: 14, class: className }),
  );
}

/** @type {(size: Size, backdrop: Backdrop) => Square} */
function fitSquare({ width, height, fontSize }, { axes: [, yAxis] }) {
  const longestTick = Math.max(...yAxis.ticks.map(([, text]) => text.length));
  const left = 1.5 * fontSize + textWidth(longestTick, fontSize);
  const side = Math.max(0, Math.floor(Math.min(width - left - 4, height - 2.6 * fontSize)));
  return { left: Math.round(left) + 4, side, fontSize };
}

/** @type {(point: Point, square: Square) => Point} */
function toPixels({ x, y }, { side }) {
  return { x: x * side, y: (1 - y) * side };
}

/** @type {(point: Point, square: Square) => string} */
function pathPoint(point, square) {
  const { x, y } = toPixels(point, square);
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** @type {(segments: Segment[], square: Square) => string} */
function pathOf(segments, square) {
  return segments.map(([a, b]) => `M${pathPoint(a, square)}L${pathPoint(b, square)}`).join("");
}

/** @type {(predictions: Uint8Array, margins: Float32Array, backdrop: Backdrop) => Content} */
function predictionCanvas(predictions, margins, backdrop) {
  const side = Math.sqrt(predictions.length);
  const palette = backdrop.colours.map(hexToRgb);

  /** @param {HTMLCanvasElement} canvas */
  function paint(canvas) {
    const image = new ImageData(side, side);
    predictions.forEach((prediction, n) => {
      const row = side - 1 - Math.floor(n / side); // an image's rows run from the top down
      const offset = 4 * (row * side + (n % side));
      image.data.set(palette[prediction % palette.length], offset);
      // The exponent makes even a small margin show some colour.
      image.data[offset + 3] = MAX_ALPHA * Math.min(1, margins[n]) ** MARGIN_EXPONENT;
    });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  // The grid's outer points lie on the square's edges, so half a pixel overhangs each edge.
  const style = `scale:${side / (side - 1)}`;
  return h("canvas", { width: side, height: side, style, after: paint });
}

// Turns "#0072B2" into [0, 114, 178].
/** @param {string} colour */
function hexToRgb(colour) {
  return [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
}

/** @type {(state: SurfaceState, square: Square) => Content} */
function hiddenLines({ line_names: names, net_inputs, backdrop }, square) {
  const netInputs = new Float32Array(copyBytes(net_inputs));
  const size = netInputs.length / names.length;
  const taken = dotBoxes(backdrop, square);
  return names.map((name, j) => {
    const grid = netInputs.subarray(j * size, (j + 1) * size);
    const segments = contour(grid.map(Math.sign), grid.map(Math.abs));
    const isNamed = names.length <= MAX_NAMED_LINES;
    const place = isNamed && claimFreeBox(labelCandidates(segments, name, square), taken);
    return [
      h("path", { class: "bl-unit-line", d: pathOf(segments, square) }),
      place && h("text", { x: place.x.toFixed(1), y: place.y.toFixed(1) }, name),
    ];
  });
}

/** @type {(backdrop: Backdrop, square: Square) => Box[]} */
function dotBoxes({ dots: groups, dot_size: size }, square) {
  const points = groups.flatMap((group) => group.points);
  return points.map(([x, y]) => ({ ...toPixels({ x, y }, square), width: size, height: size }));
}

// Returns the boxes where a line's name could go, best first and clear of the square's edges.
/** @type {(segments: Segment[], name: string, square: Square) => Box[]} */
function labelCandidates(segments, name, square) {
  const width = textWidth(name.length + 0.5, square.fontSize);
  const height = LABEL_HEIGHT * square.fontSize;
  const fractions = segments.length === 1 ? LABEL_POSITIONS : [0.5];
  return segments
    .flatMap(([a, b]) => fractions.map((fraction) => toPixels(interpolate(a, b, fraction), square)))
    .filter(({ x, y }) => Math.min(x, y, square.side - x, square.side - y) > width / 2)
    .map((point) => ({ ...point, width, height }));
}

// A path draws each dot as a zero-length stroke with round ends. A thinner stroke on top of a
// thicker one gives a training example an outline, and makes a test example a ring.
/** @type {(group: DotGroup, size: number, square: Square) => Content} */
function dots({ colour, points, held_out, text }, size, square) {
  const d = points.map(([x, y]) => `M${pathPoint({ x, y }, square)}h0`).join("");
  const background = "var(--ground)";
  const [outer, inner] = held_out ? [colour, background] : [background, colour];
  const extra = held_out ? -1 : 1.5;
  return [
    h("path", { d, style: `stroke:${outer};stroke-width:${Math.max(size + extra, 6)}` }),
    h("path", { d, style: `stroke:${inner};stroke-width:${held_out ? size - 2.5 : size}` }),
    text && points.map(([x, y]) => h("text", { ...toPixels({ x, y }, square), class: "on" }, text)),
  ];
}

/** @type {(backdrop: Backdrop, square: Square) => Content} */
function axes({ axes: [xAxis, yAxis] }, { left, side, fontSize }) {
  /** @type {(tick: [number, string], clearance: number) => boolean} */
  function isClearOfTheEnds([at], clearance) {
    return Math.min(at, 1 - at) * side > clearance;
  }

  const belowTicks = { x: side / 2, y: side + 1.95 * fontSize };
  const rotated = `translate(${0.7 * fontSize - left} ${side / 2}) rotate(-90)`;
  return [
    xAxis.ticks
      .filter((tick) => isClearOfTheEnds(tick, textWidth(tick[1].length - 1, fontSize) / 2))
      .map(([at, text]) => h("text", { x: at * side, y: side + 0.75 * fontSize }, text)),
    yAxis.ticks
      .filter((tick) => isClearOfTheEnds(tick, 0.6 * fontSize))
      .map(([at, text]) => h("text", { x: -5, y: (1 - at) * side, class: "end" }, text)),
    h("text", belowTicks, truncateMiddle(xAxis.name, side, fontSize)),
    h("text", { transform: rotated }, truncateMiddle(yAxis.name, side, fontSize)),
  ];
}

export default widget({ view, local, start: watchSize });
