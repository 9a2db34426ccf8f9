// Each student's answers to a worksheet, stored under the student's name in the browser. Several
// tabs may have the same worksheet open, so the storage is read again before every change, and a
// keystroke changes only one answer.

import { storageName } from "../shared/host.js";
import { readStored, writeStored } from "../shared/storage.js";

/** @import { Attempt, Ui } from "./worksheet.js" */

/**
 * @typedef {object} Work
 * @property {string} numbersFor the name that seeded the paper's numbers, before any correction
 * @property {Record<string, string>} answers
 */

// This must match the way that Python tidies and casefolds a name.
/** @param {string} name */
function normaliseName(name) {
  const visible = name.replace(/(?![\u200c-\u200d])\p{Cf}/gu, "");
  const tidy = visible.normalize("NFKC").trim().replace(/\s+/g, " ");
  return tidy.toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ");
}

/** @type {(one: string, other: string) => boolean} */
export function sameName(one, other) {
  return normaliseName(one) === normaliseName(other);
}

/** @type {(student: string, ui: Ui) => string} */
function storageKey(student, { state }) {
  return `${storageName(state)}:worksheet:${state.sheet_key}:${normaliseName(student)}`;
}

// Version 0.1.0 used this key, which has no server path and keeps the sheet name's capitals.
/** @type {(student: string, ui: Ui) => string} */
function legacyStorageKey(student, { state }) {
  return `backprop-lab:worksheet:${state.mode}:${state.sheet}:${normaliseName(student)}`;
}

/** @type {(student: string, ui: Ui) => Work | null} */
export function loadWork(student, ui) {
  const key = storageKey(student, ui);
  const work =
    ui.local.unstored.get(key) ??
    readStored("localStorage", key) ??
    readStored("localStorage", legacyStorageKey(student, ui));
  if (work && !work.answers) return { numbersFor: student, answers: work }; // version 0.1.0's format
  return work;
}

/** @type {(student: string, ui: Ui) => Work["answers"]} */
export function loadAnswers(student, ui) {
  return loadWork(student, ui)?.answers ?? {};
}

/** @type {(student: string, ui: Ui) => number} */
export function countAnswers(student, ui) {
  return Object.values(loadAnswers(student, ui)).filter(Boolean).length;
}

// Returns true if the browser refused the answers, so that they are only in this page's memory.
/** @type {(student: string, ui: Ui) => boolean} */
export function isUnstored(student, ui) {
  return ui.local.unstored.has(storageKey(student, ui));
}

// Saving null deletes the student's work.
/** @type {(student: string, work: Work | null, ui: Ui) => void} */
export function saveWork(student, work, ui) {
  const key = storageKey(student, ui);
  const legacyKey = legacyStorageKey(student, ui);
  ui.local.unstored.delete(key);
  if (writeStored("localStorage", key, work)) {
    if (legacyKey !== key) writeStored("localStorage", legacyKey, null);
  } else if (work) {
    ui.local.unstored.set(key, work);
  }
}

/** @type {(attempt: Attempt, question: string, text: string, ui: Ui) => void} */
export function saveAnswer({ student, paper }, question, text, ui) {
  const answers = { ...loadAnswers(student, ui), [question]: text };
  saveWork(student, { numbersFor: paper.student, answers }, ui);
}

// Moves the answers to a corrected name. The mistyped name may be a classmate's, so it gets back
// the work that it had before this attempt.
/** @type {(attempt: Attempt, correctedName: string, ui: Ui) => void} */
export function moveAnswers({ student, paper, found }, correctedName, ui) {
  saveWork(correctedName, { numbersFor: paper.student, answers: loadAnswers(student, ui) }, ui);
  const holdsOnlyStoredCopy = isUnstored(correctedName, ui) && !isUnstored(student, ui);
  if (!holdsOnlyStoredCopy) saveWork(student, found, ui);
}
