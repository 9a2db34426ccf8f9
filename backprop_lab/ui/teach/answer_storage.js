// What the browser stores for a worksheet: each student's answers, and which student is at this
// tab. Several tabs may have the same worksheet open, so the answers are read again before every
// change, and a keystroke changes only one answer.

import { inApp, storageName, wasReloaded } from "../shared/host.js";
import { readStored, writeStored } from "../shared/storage.js";

/** @import { Attempt, Ui } from "./worksheet.js" */

/**
 * @typedef {object} Work
 * @property {string} numbersFor the name that seeded the paper's numbers, before any correction
 * @property {Record<string, string>} answers
 */

/**
 * @typedef {object} Visitor
 * @property {string} student
 * @property {Work | null} found the work that was stored under the name when the student entered it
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
  if (work && !work.answers) return { numbersFor: student, answers: work }; // from version 0.1.0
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
  // If the browser refused the new copy, the old one is kept, so that a reload loses nothing.
  const holdsOnlyStoredCopy = isUnstored(correctedName, ui) && !isUnstored(student, ui);
  if (!holdsOnlyStoredCopy) saveWork(student, found, ui);
}

/** @param {Ui} ui */
function visitorsKey({ state }) {
  return `${storageName(state)}:visitors:${state.sheet_key}`;
}

// A notebook may show one worksheet twice, and its widgets keep their identity through a reload.
// The app has only one worksheet, whose identity changes.
/** @type {(ui: Ui) => string} */
function widgetKey(ui) {
  return inApp() ? "app" : ui.model.get("identity");
}

/** @type {(ui: Ui) => Record<string, Visitor | null>} */
function visitorsByWidget(ui) {
  return readStored("sessionStorage", visitorsKey(ui)) ?? {};
}

/** @type {(visitor: Visitor | null, ui: Ui) => void} */
export function rememberVisitor(visitor, ui) {
  const visitors = { ...visitorsByWidget(ui), [widgetKey(ui)]: visitor };
  writeStored("sessionStorage", visitorsKey(ui), visitors);
}

// Only a reload brings a student back, because any other visitor may be someone else.
/** @type {(ui: Ui) => Visitor | null} */
export function returningVisitor(ui) {
  const visitors = visitorsByWidget(ui);
  const isKnown = widgetKey(ui) in visitors;
  if (!isKnown || (inApp() && !wasReloaded())) rememberVisitor(null, ui);
  if (!wasReloaded()) return null;
  if (isKnown) return visitors[widgetKey(ui)];
  // The notebook's cell was run again. The student is known only if the worksheet had one widget.
  const earlier = Object.values(visitors);
  return earlier.length === 1 ? earlier[0] : null;
}
