// Sizes, positions and label placement for the widgets that draw their own pictures.

/** @import { On } from "./html.js" */
/** @import { Ui } from "./widget.js" */
/** @typedef {{ width: number, height: number, fontSize: number }} Size in pixels */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { width: number, height: number }} Box x and y are its centre */

// Both sizes are multiples of the font size.
export const LABEL_HEIGHT = 1.25;
const CHARACTER_WIDTH = 0.62;

// Keeps `ui.local.size` up to date. Measuring in the view would force a layout in every frame.
/** @param {Ui<unknown, { size: Size | null }>} ui */
export function watchSize(ui) {
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const { width, height } = contentRect;
    const fontSize = parseFloat(getComputedStyle(ui.element).fontSize);
    ui.local.size = width ? { width, height, fontSize } : null;
    requestAnimationFrame(ui.redraw);
  });
  observer.observe(ui.element);
  ui.signal.addEventListener("abort", () => observer.disconnect());
}

// The width is estimated on the large side, because the font differs between systems.
/** @type {(characters: number, fontSize: number) => number} */
export function textWidth(characters, fontSize) {
  return CHARACTER_WIDTH * fontSize * characters;
}

// Replaces the middle of a text with "…" if the text is wider than `width`.
/** @type {(text: string, width: number, fontSize: number) => string} */
export function truncateMiddle(text, width, fontSize) {
  const maxLength = Math.floor(width / textWidth(1, fontSize));
  if (text.length <= maxLength) return text;
  const endLength = Math.ceil(maxLength / 3);
  return `${text.slice(0, maxLength - endLength - 1)}…${text.slice(-endLength)}`;
}

/** @type {(one: Box, other: Box) => boolean} */
function overlap(one, other) {
  const overlapsInX = 2 * Math.abs(one.x - other.x) < one.width + other.width;
  return overlapsInX && 2 * Math.abs(one.y - other.y) < one.height + other.height;
}

// Returns the first candidate that overlaps no box in `taken`, and adds it to `taken`.
/** @type {(candidates: Box[], taken: Box[]) => Box | undefined} */
export function claimFreeBox(candidates, taken) {
  const free = candidates.find((box) => !taken.some((other) => overlap(box, other)));
  if (free) taken.push(free);
  return free;
}

/** @type {(from: Point, to: Point, fraction: number) => Point} */
export function interpolate(from, to, fraction) {
  return { x: from.x + fraction * (to.x - from.x), y: from.y + fraction * (to.y - from.y) };
}

// Returns where the pointer is in the event's element, from (0, 0) at the bottom left to (1, 1).
/** @type {(event: MouseEvent & On<Element>) => Point} */
export function pointerPosition({ currentTarget, clientX, clientY }) {
  const { left, bottom, width, height } = currentTarget.getBoundingClientRect();
  return { x: (clientX - left) / width, y: (bottom - clientY) / height };
}
