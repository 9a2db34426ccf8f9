// Each student's answers to a worksheet, kept under their own name in the browser's storage.
// Several tabs may have one sheet open, so the storage is read afresh each time, and a keystroke
// changes only its own answer there.

import { storageName } from "../shared/host.js";
import { store, stored } from "../shared/storage.js";

/** @import { Sitting, Ui } from "./worksheet.js" */

/**
 * @typedef {object} Work
 * @property {string} numbersFor the name that the numbers were drawn for, before any correction
 * @property {Record<string, string>} answers
 */

// As Python tidies and casefolds a name.
/** @param {string} name */
function folded(name) {
  const visible = name.replace(/(?![\u200c-\u200d])\p{Cf}/gu, "");
  const tidy = visible.normalize("NFKC").trim().replace(/\s+/g, " ");
  return tidy.toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
}

/** @type {(one: string, other: string) => boolean} */
export function sameName(one, other) {
  return folded(one) === folded(other);
}

/** @type {(student: string, ui: Ui) => string} */
function keyOf(student, { state }) {
  return `${storageName(state)}:worksheet:${state.sheet_key}:${folded(student)}`;
}

// Version 0.1.0 kept the capitals of the sheet's name, and did not tell a hub's users apart.
/** @type {(student: string, ui: Ui) => string} */
function oldKeyOf(student, { state }) {
  return `backprop-lab:worksheet:${state.mode}:${state.sheet}:${folded(student)}`;
}

/** @type {(student: string, ui: Ui) => Work | null} */
export function workOf(student, ui) {
  const key = keyOf(student, ui);
  const found =
    ui.local.unstored.get(key) ??
    stored("localStorage", key) ??
    stored("localStorage", oldKeyOf(student, ui));
  if (found && !found.answers) return { numbersFor: student, answers: found }; // from version 0.1.0
  return found;
}

/** @type {(student: string, ui: Ui) => Work["answers"]} */
export function answersOf(student, ui) {
  return workOf(student, ui)?.answers ?? {};
}

/** @type {(student: string, ui: Ui) => number} */
export function countAnswers(student, ui) {
  return Object.values(answersOf(student, ui)).filter(Boolean).length;
}

// True if the answers are only in this page's memory.
/** @type {(student: string, ui: Ui) => boolean} */
export function isUnstored(student, ui) {
  return ui.local.unstored.has(keyOf(student, ui));
}

// Null forgets it.
/** @type {(student: string, work: Work | null, ui: Ui) => void} */
export function setWork(student, work, ui) {
  const key = keyOf(student, ui);
  const oldKey = oldKeyOf(student, ui);
  ui.local.unstored.delete(key);
  if (store("localStorage", key, work)) {
    if (oldKey !== key) store("localStorage", oldKey, null);
  } else if (work) {
    ui.local.unstored.set(key, work);
  }
}

/** @type {(sitting: Sitting, question: string, text: string, ui: Ui) => void} */
export function setAnswer({ student, paper }, question, text, ui) {
  const answers = { ...answersOf(student, ui), [question]: text };
  setWork(student, { numbersFor: paper.student, answers }, ui);
}

// The wrong name may be a classmate's, so it is left with just what it had before this sitting.
/** @type {(sitting: Sitting, rightName: string, ui: Ui) => void} */
export function moveAnswers({ student, paper, found }, rightName, ui) {
  setWork(rightName, { numbersFor: paper.student, answers: answersOf(student, ui) }, ui);
  const holdsOnlyStoredCopy = isUnstored(rightName, ui) && !isUnstored(student, ui);
  if (!holdsOnlyStoredCopy) setWork(student, found, ui);
}
