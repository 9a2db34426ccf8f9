// This widget shows the network's scores as bars, each beside the score of a constant guess.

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
 * @property {Bar[]} bars the network's bar, and then the constant guess's bar
 */

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {string} text
 * @property {number} length from 0 to 1
 */

/** @type {(state: ScoresState) => Content} */
function view({ parts = [], note }) {
  return [parts.map(scoreSection), note && h("p", { class: "bl-note" }, note)];
}

/** @type {(scoreSection: ScoreState) => Content} */
function scoreSection({ title, size, bars }) {
  const heading = h("p", {}, h("b", {}, title), h("small", {}, ` ${size}`));
  return h("section", {}, heading, bars.map(scoreBar));
}

/** @type {(scoreBar: Bar) => Content} */
function scoreBar({ label, text, length }) {
  const style = `--length:${100 * length}%`;
  return h("p", { class: "bl-score", style }, h("span", {}, label), h("b", {}, text));
}

export default widget({ view });
