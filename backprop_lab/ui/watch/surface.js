// The network's answers over the plane. It is square, so that its two axes have one scale.
// From the back: the colours, the lines that move, and the dots and axes that do not.

import { contour } from "./contour.js";
import { h } from "../shared/html.js";
import { abridged, along, takePlace, textWidth } from "../shared/label_placement.js";
import { watchRoom } from "../shared/available_space.js";
import { bufferOf } from "../shared/updates.js";
import { widget } from "../shared/widget.js";

/** @import { Segment } from "./contour.js" */
/** @import { Content, On } from "../shared/html.js" */
/** @import { Box, Point } from "../shared/label_placement.js" */
/** @import { Request } from "../shared/requests.js" */
/** @import { Room } from "../shared/available_space.js" */
/** @typedef {import("../shared/widget.js").Ui<SurfaceState, typeof local>} Ui */
/** @typedef {{ left: number, side: number, type: number }} Square */

/**
 * @typedef {object} SurfaceState
 * @property {Backdrop} backdrop
 * @property {DataView} answers at each point, the number of its colour
 * @property {DataView} leads and by how much that answer leads the next, from 0 to 1
 * @property {string[]} line_names of the first hidden layer's units
 * @property {DataView} net_inputs a grid for each of them: its line is where this is 0
 * @property {Request} click the place clicked is added
 * @property {[x: number, y: number] | null} tried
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
 * @property {boolean} held_out
 * @property {string} text
 */

const MOST_NAMED_LINES = 8;
const local = { room: /** @type {Room | null} */ (null) };

/** @type {(state: SurfaceState, ui: Ui) => Content} */
function view(state, ui) {
  const { room } = ui.local;
  if (!state.backdrop || !room) return [];
  const { backdrop } = state;
  const square = squareIn(room, backdrop);
  const answers = new Uint8Array(bufferOf(state.answers));
  const leads = new Float32Array(bufferOf(state.leads));
  const boundary = backdrop.has_boundary ? contour(answers, leads) : [];
  const style = `left:${square.left}px;width:${square.side}px;height:${square.side}px`;
  return [
    h(
      "div",
      { class: "bl-square", style, onclick: (event) => onClick(event, ui) },
      colours(answers, leads, backdrop),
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
        state.tried && ring(state.tried, square),
      ]),
    ]),
  ];
}

/** @type {(event: MouseEvent & On<Element>, ui: Ui) => Promise<void>} */
function onClick({ currentTarget, clientX, clientY }, ui) {
  const { left, bottom, width, height } = currentTarget.getBoundingClientRect();
  return ui.ask(...ui.state.click, (clientX - left) / width, (bottom - clientY) / height);
}

/** @type {(place: [x: number, y: number], square: Square) => Content} */
function ring([across, up], square) {
  if (Math.min(across, up) < 0 || Math.max(across, up) > 1) return null;
  const { x, y } = onScreen({ x: across, y: up }, square);
  return ["bl-tried halo", "bl-tried"].map((name) =>
    h("circle", { cx: x, cy: y, r: 14, class: name }),
  );
}

/** @type {(room: Room, backdrop: Backdrop) => Square} */
function squareIn({ width, height, type }, { axes: [, up] }) {
  const left = 1.5 * type + textWidth(Math.max(...up.ticks.map(([, text]) => text.length)), type);
  const side = Math.max(0, Math.floor(Math.min(width - left - 4, height - 2.6 * type)));
  return { left: Math.round(left) + 4, side, type };
}

/** @type {(point: Point, square: Square) => Point} */
function onScreen({ x, y }, { side }) {
  return { x: x * side, y: (1 - y) * side };
}

/** @type {(point: Point, square: Square) => string} */
function written(point, square) {
  const { x, y } = onScreen(point, square);
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** @type {(segments: Segment[], square: Square) => string} */
function pathOf(segments, square) {
  return segments.map(([a, b]) => `M${written(a, square)}L${written(b, square)}`).join("");
}

/** @type {(answers: Uint8Array, leads: Float32Array, backdrop: Backdrop) => Content} */
function colours(answers, leads, backdrop) {
  const side = Math.sqrt(answers.length);
  const palette = backdrop.colours.map((colour) =>
    [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)),
  );

  /** @param {HTMLCanvasElement} canvas */
  function paint(canvas) {
    const image = new ImageData(side, side);
    answers.forEach((answer, n) => {
      const at = 4 * ((side - 1 - Math.floor(n / side)) * side + (n % side)); // from the top down
      image.data.set(palette[answer % palette.length], at);
      // The power lets a network that has barely made up its mind show some colour.
      image.data[at + 3] = 150 * Math.min(1, leads[n]) ** 0.55;
    });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  // The grid's outer points lie on the square's edges, so half a pixel hangs over.
  const style = `scale:${side / (side - 1)}`;
  return h("canvas", { width: side, height: side, style, after: paint });
}

/** @type {(state: SurfaceState, square: Square) => Content} */
function hiddenLines({ line_names: names, net_inputs, backdrop }, square) {
  const netInputs = new Float32Array(bufferOf(net_inputs));
  const size = netInputs.length / names.length;
  const taken = dotBoxes(backdrop, square);
  return names.map((name, j) => {
    const grid = netInputs.subarray(j * size, (j + 1) * size);
    const segments = contour(grid.map(Math.sign), grid.map(Math.abs));
    const isNamed = names.length <= MOST_NAMED_LINES;
    const place = isNamed && takePlace(placesOn(segments, name, square), taken);
    return [
      h("path", { class: "bl-unit-line", d: pathOf(segments, square) }),
      place && h("text", { x: place.x.toFixed(1), y: place.y.toFixed(1) }, name),
    ];
  });
}

/** @type {(backdrop: Backdrop, square: Square) => Box[]} */
function dotBoxes({ dots: groups, dot_size: size }, square) {
  const points = groups.flatMap((group) => group.points);
  return points.map(([x, y]) => ({ ...onScreen({ x, y }, square), width: size, height: size }));
}

// For a line's name: towards its ends, and clear of the edges.
/** @type {(segments: Segment[], name: string, square: Square) => Box[]} */
function placesOn(segments, name, square) {
  const [width, height] = [textWidth(name.length + 0.5, square.type), 1.25 * square.type];
  const shares = segments.length === 1 ? [0.08, 0.92, 0.25, 0.75, 0.5] : [0.5];
  return segments
    .flatMap(([a, b]) => shares.map((share) => onScreen(along(a, b, share), square)))
    .filter(({ x, y }) => Math.min(x, y, square.side - x, square.side - y) > width / 2)
    .map((point) => ({ ...point, width, height }));
}

// One path draws all the dots of a colour, each as a stroke with round ends and no length.
/** @type {(group: DotGroup, size: number, square: Square) => Content} */
function dots({ colour, points, held_out, text }, size, square) {
  const d = points.map(([x, y]) => `M${written({ x, y }, square)}h0`).join("");
  const ground = "var(--ground)";
  const [outer, inner] = held_out ? [colour, ground] : [ground, colour];
  const extra = held_out ? -1 : 1.5;
  return [
    h("path", { d, style: `stroke:${outer};stroke-width:${Math.max(size + extra, 6)}` }),
    h("path", { d, style: `stroke:${inner};stroke-width:${held_out ? size - 2.5 : size}` }),
    text && points.map(([x, y]) => h("text", { ...onScreen({ x, y }, square), class: "on" }, text)),
  ];
}

/** @type {(backdrop: Backdrop, square: Square) => Content} */
function axes({ axes: [across, up] }, { left, side, type }) {
  /** @type {(tick: [number, string], room: number) => boolean} */
  function isClearOfTheEnds([at], room) {
    return Math.min(at, 1 - at) * side > room;
  }

  const turned = `translate(${0.7 * type - left} ${side / 2}) rotate(-90)`;
  return [
    across.ticks
      .filter((tick) => isClearOfTheEnds(tick, textWidth(tick[1].length - 1, type) / 2))
      .map(([at, text]) => h("text", { x: at * side, y: side + 0.75 * type }, text)),
    up.ticks
      .filter((tick) => isClearOfTheEnds(tick, 0.6 * type))
      .map(([at, text]) => h("text", { x: -5, y: (1 - at) * side, class: "end" }, text)),
    h("text", { x: side / 2, y: side + 1.95 * type }, abridged(across.name, side, type)),
    h("text", { transform: turned }, abridged(up.name, side, type)),
  ];
}

export default widget({ view, local, start: watchRoom });
