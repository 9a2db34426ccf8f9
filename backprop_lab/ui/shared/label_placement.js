// Finding a place for a label where it covers nothing else.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { width: number, height: number }} Box by its middle */

// Generous, since the font is the system's.
/** @type {(letters: number, type: number) => number} */
export function textWidth(letters, type) {
  return 0.62 * type * letters;
}

// Its middle goes, if it is wider than this.
/** @type {(text: string, width: number, type: number) => string} */
export function abridged(text, width, type) {
  const most = Math.floor(width / textWidth(1, type));
  const end = Math.ceil(most / 3);
  return text.length <= most ? text : `${text.slice(0, most - end - 1)}…${text.slice(-end)}`;
}

/** @type {(one: Box, other: Box) => boolean} */
function overlap(one, other) {
  const across = 2 * Math.abs(one.x - other.x) < one.width + other.width;
  return across && 2 * Math.abs(one.y - other.y) < one.height + other.height;
}

// The first that is free, which is then taken too.
/** @type {(choices: Box[], taken: Box[]) => Box | undefined} */
export function takePlace(choices, taken) {
  const free = choices.find((box) => !taken.some((other) => overlap(box, other)));
  if (free) taken.push(free);
  return free;
}

/** @type {(from: Point, to: Point, share: number) => Point} */
export function along(from, to, share) {
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}
