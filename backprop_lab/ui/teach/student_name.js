// Whose worksheet it is: giving a name, correcting it, and leaving a shared computer.

import { countAnswers, moveAnswers, sameName, setWork, workOf } from "./answer_storage.js";
import { button, controlRow, h } from "../shared/html.js";
import { rememberVisitor } from "./current_student.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Visitor } from "./current_student.js" */
/** @import { PaperState, Sitting, Ui } from "./worksheet.js" */

// `earlier` is whoever was at this worksheet last, who may be giving the same name again.
/** @type {(name: string, earlier: Visitor | null, ui: Ui) => Promise<void>} */
export async function begin(name, earlier, ui) {
  const work = workOf(name, ui);
  const wasCorrected = work && !sameName(work.numbersFor, name);
  /** @type {PaperState | null | undefined} */
  const paper = await ui.ask("paper", wasCorrected ? work.numbersFor : name);
  if (!paper) return;
  const student = wasCorrected ? name.trim() : paper.student;
  const found = earlier && sameName(earlier.student, name) ? earlier.found : work;
  seat({ student, found, paper, marks: {}, solution: null, report: "", clearing: false }, ui);
}

/** @type {(sitting: Sitting, ui: Ui) => void} */
function seat(sitting, ui) {
  ui.local.sitting = sitting;
  ui.local.typedName = sitting.student;
  ui.local.asking = null;
  rememberVisitor({ student: sitting.student, found: sitting.found }, ui);
}

/** @type {(sitting: Sitting, ui: Ui) => boolean} */
export function nameChanged({ student }, ui) {
  const { typedName } = ui.local;
  return typedName.trim() !== "" && !sameName(typedName, student);
}

/** @param {Ui} ui */
export function nameForm(ui) {
  const { sitting, typedName } = ui.local;
  const box = h("input", {
    type: "text",
    autocomplete: "off",
    maxlength: 80,
    value: typedName,
    oninput: (event) => {
      ui.local.typedName = event.currentTarget.value;
      // The second question was about another name.
      if (ui.local.asking) ui.local.asking = "same person?";
    },
  });
  const form = h(
    "form",
    { class: "bl-group bl-wrap", onsubmit: (event) => submitName(event, ui) },
    h("label", {}, "Your name or student number ", box),
    h("button", { class: sitting ? null : "bl-primary" }, "Get my numbers"),
  );
  return [form, sitting && questionAboutName(sitting, ui)];
}

/** @type {(event: Event, ui: Ui) => Promise<void>} */
async function submitName(event, ui) {
  event.preventDefault();
  const { sitting, typedName } = ui.local;
  if (sitting && nameChanged(sitting, ui) && countAnswers(sitting.student, ui) > 0) {
    ui.local.asking = "same person?";
  } else {
    ui.local.asking = null;
    await begin(typedName, sitting, ui);
  }
}

/** @type {(sitting: Sitting, ui: Ui) => Content} */
function questionAboutName(sitting, ui) {
  const { asking, typedName } = ui.local;
  if (!asking || !nameChanged(sitting, ui)) return null;
  const question = asking === "same person?" ? samePerson : whichAnswers;
  return h("div", { class: "bl-rename", role: "alert" }, question(sitting, typedName.trim(), ui));
}

/** @type {(label: string, onclick: () => unknown, ui: Ui) => Content} */
function likelyAnswer(label, onclick, ui) {
  /** @param {HTMLElement} element */
  function takeFocus(element) {
    if (ui.local.focusQuestion) element.focus();
    ui.local.focusQuestion = false;
  }

  return button(label, onclick, { class: "bl-strong", after: takeFocus });
}

/** @type {(sitting: Sitting, name: string, ui: Ui) => Content} */
function samePerson(sitting, name, ui) {
  function yes() {
    if (countAnswers(name, ui) > 0) {
      ui.local.asking = "which answers?";
      ui.local.focusQuestion = true;
    } else {
      correctName(sitting, name, ui);
    }
  }

  const begunAs = h("b", {}, sitting.student);
  return [
    h(
      "p",
      {},
      "These answers were begun as ",
      begunAs,
      ". Is ",
      h("b", {}, name),
      " the same person?",
    ),
    controlRow(
      likelyAnswer("Yes: correct my name, and keep my numbers and answers", yes, ui),
      button("No: someone else, with other numbers", () => begin(name, sitting, ui)),
    ),
  ];
}

/** @type {(sitting: Sitting, name: string, ui: Ui) => Content} */
function whichAnswers(sitting, name, ui) {
  /** @param {MouseEvent} event */
  function replace(event) {
    const isDoubleClick = event.detail > 1; // begun on the question before
    if (!isDoubleClick) correctName(sitting, name, ui);
  }

  const earlier = answersInWords(countAnswers(name, ui));
  const present = answersInWords(countAnswers(sitting.student, ui));
  const words =
    ` already has ${earlier} on this computer. ` +
    `If you go back, what is below stays under the name ${sitting.student}.`;
  return [
    h("p", {}, h("b", {}, name), words),
    controlRow(
      likelyAnswer(`Go back to the earlier ${earlier}`, () => begin(name, sitting, ui), ui),
      button(`Replace them for good with the ${present} below`, replace),
    ),
  ];
}

/** @param {number} count */
export function answersInWords(count) {
  return count === 1 ? "1 answer" : `${count} answers`;
}

// Python is not asked, so that a name can be put right even when the kernel has gone.
/** @type {(sitting: Sitting, name: string, ui: Ui) => void} */
function correctName(sitting, name, ui) {
  const found = workOf(name, ui);
  moveAnswers(sitting, name, ui);
  seat({ ...sitting, student: name, found }, ui);
}

/** @type {(sitting: Sitting, ui: Ui) => Content} */
export function clearingButtons(sitting, ui) {
  function toggle() {
    sitting.clearing = !sitting.clearing;
  }

  function clear() {
    setWork(sitting.student, null, ui);
    rememberVisitor(null, ui);
    ui.local.sitting = null;
    ui.local.typedName = "";
  }

  if (!sitting.clearing) return h("div", {}, button("Shared computer? Clear my answers", toggle));
  return controlRow(
    button("Keep them", toggle),
    button("Clear them for good", clear),
    "A file that you have downloaded is not affected.",
  );
}
