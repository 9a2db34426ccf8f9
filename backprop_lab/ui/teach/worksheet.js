// This widget is a worksheet, on which a student works out one weight update by hand. Python sets
// and marks the paper, and answer_storage.js stores what the student types.

import { button, controlRow, errorMessage, h, textInput, withSubscripts } from "../shared/html.js";
import { endTyping } from "../shared/patch.js";
import { widget } from "../shared/widget.js";
import {
  isUnstored,
  loadAnswers,
  loadWork,
  returningVisitor,
  sameName,
  saveAnswer,
} from "./answer_storage.js";
import { handIn, isUnreadable } from "./hand_in.js";
import { beginAttempt, clearAnswersControls, nameForm } from "./student_name.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Work } from "./answer_storage.js" */
/** @typedef {import("../shared/widget.js").Ui<SheetState, typeof local>} Ui */

/**
 * @typedef {object} SheetState
 * @property {"practice" | "hand-in"} mode
 * @property {string} sheet
 * @property {string} sheet_key the mode and the sheet's name, normalised for storage keys
 * @property {boolean} personal whether each student gets different numbers
 * @property {boolean} can_leave whether there is a workbench to go back to
 * @property {string} student a name given in Python, or ""
 * @property {boolean} on_binder
 * @property {string} number a regular expression that matches a readable answer
 * @property {string} [fault]
 */

/**
 * @typedef {object} PaperState
 * @property {string} student the name that seeded the paper's numbers
 * @property {Record<string, string | number>} heading the first fields of the file to hand in
 * @property {string} rules
 * @property {string} diagram the URL of the network's picture
 * @property {GivenState[]} givens
 * @property {PartState[]} parts
 */

/**
 * @typedef {object} GivenState
 * @property {string} title
 * @property {string[]} columns
 * @property {string[][]} rows each row begins with its label
 */

/**
 * @typedef {object} PartState
 * @property {string} title
 * @property {string[]} formulas
 * @property {QuestionState[]} steps the questions, and the steps that only the solution shows
 */

/**
 * @typedef {object} QuestionState
 * @property {string} key
 * @property {string} label
 * @property {boolean} is_asked
 */

/**
 * @typedef {object} MarkState
 * @property {keyof typeof VERDICTS} verdict
 * @property {string | null} hint
 */

/**
 * One student's attempt at one paper.
 * @typedef {object} Attempt
 * @property {string} student
 * @property {Work | null} found the work that was stored under the name when the student entered it
 * @property {PaperState} paper
 * @property {Record<string, MarkState | undefined>} marks
 * @property {Record<string, string> | null} solution
 * @property {string} report the message about the last check or download
 * @property {boolean} [wasWarned] whether the student has been warned about unreadable answers
 * @property {boolean} isConfirmingClear whether the student is being asked to confirm clearing
 */

const local = {
  attempt: /** @type {Attempt | null} */ (null),
  typedName: "",
  nameQuestion: /** @type {"same person?" | "which answers?" | null} */ (null),
  focusQuestion: false, // the next redraw moves the focus to the question about the name
  unstored: /** @type {Map<string, Work>} */ (new Map()), // work that the browser refused to store
  focusedKey: "", // the key of the question that has the focus
  nextPingTime: 0,
};

const VERDICTS = {
  right: "✓ right",
  follows: "✓ follows on",
  unearned: "✗ correct the earlier mistakes first",
  wrong: "✗ not yet",
  unreadable: "? not a number",
};

const MARKING_RULE = "A mistake costs one mark, not all those after it.";
const MAX_ANSWER_LENGTH = 30;
const PING_INTERVAL_MS = 60_000;

/** @param {Ui} ui */
function start(ui) {
  async function onOtherTab() {
    const { attempt } = ui.local;
    if (!attempt) return;
    attempt.marks = {};
    // If the other tab corrected a name to this one, the stored answers belong to other numbers.
    const work = loadWork(attempt.student, ui);
    if (work && !sameName(work.numbersFor, attempt.paper.student)) {
      await beginAttempt(attempt.student, null, ui);
    }
    ui.redraw();
  }

  const visitor = returningVisitor(ui);
  ui.local.typedName = ui.state.student || visitor?.student || "";
  if (ui.local.typedName) beginAttempt(ui.local.typedName, visitor, ui).then(ui.redraw);
  window.addEventListener("storage", onOtherTab, { signal: ui.signal });
}

/** @type {(state: SheetState, ui: Ui) => Content} */
function view({ mode, sheet, can_leave, fault }, ui) {
  const { attempt } = ui.local;
  let purpose = `worksheet ${sheet}, to hand in`;
  if (mode === "practice") purpose = sheet === "1" ? "practice" : `practice for ${sheet}`;
  const back = can_leave && button("Back to the lab", () => ui.ask("leave"));
  return [
    h("header", {}, h("h2", {}, `One update by hand: ${purpose}`), back),
    nameForm(ui),
    errorMessage(fault),
    attempt && paperView(attempt, ui),
  ];
}

/** @type {(attempt: Attempt, ui: Ui) => Content} */
function paperView(attempt, ui) {
  const { student, paper, report } = attempt;
  const answers = loadAnswers(student, ui);

  /** @param {PartState} part */
  function section({ title, formulas, steps }) {
    const shown = steps.filter((step) => step.is_asked || attempt.solution);
    if (shown.length + formulas.length === 0) return null;
    return h(
      "section",
      {},
      h("h3", {}, title),
      formulas.length > 0 && h("p", { class: "bl-formula" }, withSubscripts(formulas.join("\n"))),
      shown.map(stepRow),
    );
  }

  /** @param {QuestionState} step */
  function stepRow(step) {
    if (step.is_asked) return questionRow(step, answers[step.key] ?? "", attempt, ui);
    return h("small", {}, `${step.label}: ${attempt.solution?.[step.key]}`);
  }

  const owner = ui.state.personal ? `These numbers are for ${student}. ` : "";
  const alt = "The network, with the weights that the tables give";

  const warning = "This browser is not keeping your answers, so do not reload the page.";
  return [
    h("p", {}, `${owner}${paper.rules} ${MARKING_RULE}`),
    h(
      "div",
      { class: "bl-network-and-givens" },
      h("img", { src: paper.diagram, alt }),
      h("div", { class: "bl-givens" }, paper.givens.map(givenTable)),
    ),
    h("div", { class: "bl-questions" }, paper.parts.map(section)),
    controlRow(submitButtons(attempt, ui), h("b", { role: "status" }, report)),
    isUnstored(student, ui) && h("p", { class: "bl-fault", "data-unkept": true }, warning),
    window.ownWork && h("p", { class: "bl-note" }, window.ownWork.whereItIsKept()),
    clearAnswersControls(attempt, ui),
  ];
}

/** @param {GivenState} table */
function givenTable({ title, columns, rows }) {
  const headers = columns.map((name) => h("th", { scope: "col" }, name));
  return h(
    "table",
    {},
    h("caption", {}, title),
    headers.length > 0 && h("tr", {}, h("td", {}), headers),
    rows.map(givenRow),
  );
}

/** @param {string[]} row */
function givenRow([name, ...values]) {
  const cells = values.map((value) => h("td", {}, value));
  return h("tr", {}, h("th", { scope: "row" }, name), cells);
}

/** @type {(questionRow: QuestionState, answer: string, attempt: Attempt, ui: Ui) => Content} */
function questionRow({ key, label }, answer, attempt, ui) {
  /** @param {string} text */
  function onInput(text) {
    saveAnswer(attempt, key, text, ui);
    delete attempt.marks[key];
    attempt.report = "";
    attempt.wasWarned = false;
    if (ui.state.mode === "practice") keepKernelAlive(ui);
  }

  // A partly typed number is often unreadable, so the box with the focus is not flagged.
  const isInvalid = ui.local.focusedKey !== key && isUnreadable(answer, ui);
  /** @type {MarkState | undefined} */
  const mark = isInvalid ? { verdict: "unreadable", hint: null } : attempt.marks[key];
  const box = textInput(answer, onInput, {
    autocomplete: "off",
    maxlength: MAX_ANSWER_LENGTH,
    "aria-label": label,
    "aria-invalid": isInvalid && "true",
    onfocus: () => ui.setLocal({ focusedKey: key }),
    onblur: () => ui.setLocal({ focusedKey: "" }),
    // A partly typed box in this tab must still show what another tab writes to it.
    after: endTyping,
  });
  return h(
    "label",
    { key, class: "bl-question" },
    label,
    box,
    h("span", { class: mark?.verdict }, mark && VERDICTS[mark.verdict]),
    mark?.hint && h("small", {}, mark.hint),
    attempt.solution && h("small", {}, attempt.solution[key]),
  );
}

// Typing alone never reaches Python, and Binder stops a kernel that hears nothing for ten minutes.
/** @param {Ui} ui */
function keepKernelAlive(ui) {
  if (Date.now() < ui.local.nextPingTime) return;
  ui.local.nextPingTime = Date.now() + PING_INTERVAL_MS;
  ui.ask("ping");
}

/** @type {(attempt: Attempt, ui: Ui) => Content} */
function submitButtons(attempt, ui) {
  const { student, paper, solution } = attempt;

  async function check() {
    const result = await ui.ask("feedback", paper.student, loadAnswers(student, ui));
    if (result) [attempt.marks, attempt.report] = result;
  }

  async function toggleSolution() {
    attempt.solution = solution ? null : await ui.ask("solution", paper.student);
  }

  if (ui.state.mode === "hand-in") {
    const label = attempt.wasWarned ? "Download it as it is" : "Download the file to hand in";
    return button(label, () => handIn(attempt, ui), { class: "bl-primary" });
  }
  return [
    button("Check my answers", check, { class: "bl-primary" }),
    button(solution ? "Hide the worked solution" : "Show the worked solution", toggleSolution),
  ];
}

export default widget({ view, local, start });
