// The scores as bars, each beside what always guessing would get.

import { h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Content } from "../shared/html.js" */

/**
 * @typedef {object} ScoresState
 * @property {ScoreState[]} parts
 * @property {string} note
 */

/**
 * @typedef {object} ScoreState
 * @property {string} title
 * @property {string} size
 * @property {Bar[]} bars the network's, and then the guess's
 */

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {string} text
 * @property {number} length from 0 to 1
 */

/** @type {(state: ScoresState) => Content} */
function view({ parts = [], note }) {
  return [parts.map(part), note && h("p", { class: "bl-note" }, note)];
}

/** @type {(part: ScoreState) => Content} */
function part({ title, size, bars }) {
  const heading = h("p", {}, h("b", {}, title), h("small", {}, ` ${size}`));
  return h("section", {}, heading, bars.map(bar));
}

/** @type {(bar: Bar) => Content} */
function bar({ label, text, length }) {
  const style = `--length:${100 * length}%`;
  return h("p", { class: "bl-score", style }, h("span", {}, label), h("b", {}, text));
}

export default widget({ view });
