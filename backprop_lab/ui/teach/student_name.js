// The student's name on a worksheet: entering it, correcting it, and clearing the answers from a
// shared computer.

import { button, controlRow, h, textInput } from "../shared/html.js";
import {
  countAnswers,
  loadWork,
  moveAnswers,
  rememberVisitor,
  sameName,
  saveWork,
} from "./answer_storage.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Visitor } from "./answer_storage.js" */
/** @import { Attempt, PaperState, Ui } from "./worksheet.js" */

const MAX_NAME_LENGTH = 80;

// Fetches the paper for a name. `previous` is the last student at this worksheet, who may be
// entering the same name again.
/** @type {(name: string, previous: Visitor | null, ui: Ui) => Promise<void>} */
export async function beginAttempt(name, previous, ui) {
  const work = loadWork(name, ui);
  const wasCorrected = work && !sameName(work.numbersFor, name);
  /** @type {PaperState | null | undefined} */
  const paper = await ui.ask("paper", wasCorrected ? work.numbersFor : name);
  if (!paper) return;
  const student = wasCorrected ? name.trim() : paper.student;
  const found = previous && sameName(previous.student, name) ? previous.found : work;
  const unmarked = { marks: {}, solution: null, report: "", isConfirmingClear: false };
  setAttempt({ student, found, paper, ...unmarked }, ui);
}

/** @type {(attempt: Attempt, ui: Ui) => void} */
function setAttempt(attempt, ui) {
  ui.setLocal({ attempt, typedName: attempt.student, nameQuestion: null });
  rememberVisitor({ student: attempt.student, found: attempt.found }, ui);
}

/** @type {(attempt: Attempt, ui: Ui) => boolean} */
export function nameChanged({ student }, ui) {
  const { typedName } = ui.local;
  return typedName.trim() !== "" && !sameName(typedName, student);
}

/** @param {Ui} ui */
export function nameForm(ui) {
  const { attempt, typedName } = ui.local;

  /** @param {string} text */
  function onInput(text) {
    ui.local.typedName = text;
    // The question "which answers?" was about the name before this edit.
    if (ui.local.nameQuestion) ui.local.nameQuestion = "same person?";
  }

  const box = textInput(typedName, onInput, { autocomplete: "off", maxlength: MAX_NAME_LENGTH });
  const form = h(
    "form",
    { class: "bl-group bl-wrap", onsubmit: (event) => submitName(event, ui) },
    h("label", {}, "Your name or student number ", box),
    h("button", { class: attempt ? null : "bl-primary" }, "Get my numbers"),
  );
  return [form, attempt && questionAboutName(attempt, ui)];
}

/** @type {(event: Event, ui: Ui) => Promise<void>} */
async function submitName(event, ui) {
  event.preventDefault();
  const { attempt, typedName } = ui.local;
  if (attempt && nameChanged(attempt, ui) && countAnswers(attempt.student, ui) > 0) {
    ui.local.nameQuestion = "same person?";
  } else {
    ui.local.nameQuestion = null;
    await beginAttempt(typedName, attempt, ui);
  }
}

/** @type {(attempt: Attempt, ui: Ui) => Content} */
function questionAboutName(attempt, ui) {
  const { nameQuestion, typedName } = ui.local;
  if (!nameQuestion || !nameChanged(attempt, ui)) return null;
  const question = nameQuestion === "same person?" ? samePersonQuestion : whichAnswersQuestion;
  return h("div", { class: "bl-rename", role: "alert" }, question(attempt, typedName.trim(), ui));
}

/** @type {(label: string, onclick: () => unknown, ui: Ui) => Content} */
function defaultButton(label, onclick, ui) {
  /** @param {HTMLElement} element */
  function takeFocus(element) {
    if (ui.local.focusQuestion) element.focus();
    ui.local.focusQuestion = false;
  }

  return button(label, onclick, { class: "bl-strong", after: takeFocus });
}

/** @type {(attempt: Attempt, name: string, ui: Ui) => Content} */
function samePersonQuestion(attempt, name, ui) {
  function confirmSamePerson() {
    if (countAnswers(name, ui) > 0) {
      ui.setLocal({ nameQuestion: "which answers?", focusQuestion: true });
    } else {
      correctName(attempt, name, ui);
    }
  }

  const [oldName, newName] = [h("b", {}, attempt.student), h("b", {}, name)];
  return [
    h("p", {}, "These answers were begun as ", oldName, ". Is ", newName, " the same person?"),
    controlRow(
      defaultButton("Yes: correct my name, and keep my numbers and answers", confirmSamePerson, ui),
      button("No: someone else, with other numbers", () => beginAttempt(name, attempt, ui)),
    ),
  ];
}

/** @type {(attempt: Attempt, name: string, ui: Ui) => Content} */
function whichAnswersQuestion(attempt, name, ui) {
  /** @param {MouseEvent} event */
  function replace(event) {
    const isDoubleClick = event.detail > 1; // its first click answered the previous question
    if (!isDoubleClick) correctName(attempt, name, ui);
  }

  const earlier = formatAnswerCount(countAnswers(name, ui));
  const current = formatAnswerCount(countAnswers(attempt.student, ui));
  const text =
    ` already has ${earlier} on this computer. ` +
    `If you go back, what is below stays under the name ${attempt.student}.`;
  return [
    h("p", {}, h("b", {}, name), text),
    controlRow(
      defaultButton(`Go back to the earlier ${earlier}`, () => beginAttempt(name, attempt, ui), ui),
      button(`Replace them for good with the ${current} below`, replace),
    ),
  ];
}

/** @param {number} count */
export function formatAnswerCount(count) {
  return count === 1 ? "1 answer" : `${count} answers`;
}

// Python is not asked, so that a name can be corrected even after the kernel has stopped.
/** @type {(attempt: Attempt, name: string, ui: Ui) => void} */
function correctName(attempt, name, ui) {
  const found = loadWork(name, ui);
  moveAnswers(attempt, name, ui);
  setAttempt({ ...attempt, student: name, found }, ui);
}

/** @type {(attempt: Attempt, ui: Ui) => Content} */
export function clearAnswersControls(attempt, ui) {
  function toggle() {
    attempt.isConfirmingClear = !attempt.isConfirmingClear;
  }

  function clear() {
    saveWork(attempt.student, null, ui);
    rememberVisitor(null, ui);
    ui.setLocal({ attempt: null, typedName: "" });
  }

  if (!attempt.isConfirmingClear) {
    return h("div", {}, button("Shared computer? Clear my answers", toggle));
  }
  return controlRow(
    button("Keep them", toggle),
    button("Clear them for good", clear),
    "A file that you have downloaded is not affected.",
  );
}
