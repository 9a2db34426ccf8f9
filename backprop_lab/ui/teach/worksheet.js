// One update by hand. Python sets the paper and marks it; answer_storage.js keeps what is typed.

import { answersOf, isUnstored, sameName, setAnswer, workOf } from "./answer_storage.js";
import { subscripted } from "../shared/formula.js";
import { handIn, isUnreadable } from "./hand_in.js";
import { button, controlRow, h } from "../shared/html.js";
import { endTyping } from "../shared/patch.js";
import { begin, clearingButtons, nameForm } from "./student_name.js";
import { returningVisitor } from "./current_student.js";
import { widget } from "../shared/widget.js";

/** @import { Work } from "./answer_storage.js" */
/** @import { Content, On } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<SheetState, typeof local>} Ui */

/**
 * @typedef {object} SheetState
 * @property {"practice" | "hand-in"} mode
 * @property {string} sheet
 * @property {string} sheet_key the mode and the sheet, however they were spelt
 * @property {boolean} personal each student has numbers of their own
 * @property {boolean} can_leave there is a workbench to go back to
 * @property {string} student a name given in Python, or ""
 * @property {boolean} on_binder
 * @property {string} number the pattern of an answer that can be read
 * @property {string} [fault]
 */

/**
 * @typedef {object} PaperState
 * @property {string} student the name that its numbers were drawn for
 * @property {Record<string, string | number>} heading of the file to hand in
 * @property {string} rules
 * @property {string} diagram an image's address
 * @property {GivenState[]} givens
 * @property {PartState[]} parts
 */

/**
 * @typedef {object} GivenState
 * @property {string} title
 * @property {string[]} columns
 * @property {string[][]} rows each begins with its name
 */

/**
 * @typedef {object} PartState
 * @property {string} title
 * @property {string[]} formulas
 * @property {QuestionState[]} steps asked, or only shown in the solution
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
 * One student at work on one paper.
 * @typedef {object} Sitting
 * @property {string} student whose work it is
 * @property {Work | null} found what was kept under that name when they gave it
 * @property {PaperState} paper
 * @property {Record<string, MarkState | undefined>} marks
 * @property {Record<string, string> | null} solution
 * @property {string} report of the last check or download
 * @property {boolean} [warned] of boxes that cannot be read
 * @property {boolean} clearing they are being asked whether to clear their answers
 */

const local = {
  sitting: /** @type {Sitting | null} */ (null),
  typedName: "",
  asking: /** @type {"same person?" | "which answers?" | null} */ (null), // about a changed name
  focusQuestion: false, // when it is next drawn
  unstored: /** @type {Map<string, Work>} */ (new Map()), // what the browser refused to keep
  typingIn: "", // the key of a question
  awakeUntil: 0,
};

const VERDICTS = {
  right: "✓ right",
  follows: "✓ follows on",
  unearned: "✗ correct the earlier mistakes first",
  wrong: "✗ not yet",
  unreadable: "? not a number",
};

const MARKING = "A mistake costs one mark, not all those after it.";

/** @param {Ui} ui */
function start(ui) {
  async function onOtherTab() {
    const { sitting } = ui.local;
    if (!sitting) return;
    sitting.marks = {};
    // A name that was corrected there has brought its numbers with it.
    const work = workOf(sitting.student, ui);
    if (work && !sameName(work.numbersFor, sitting.paper.student)) {
      await begin(sitting.student, null, ui);
    }
    ui.redraw();
  }

  const visitor = returningVisitor(ui);
  ui.local.typedName = ui.state.student || visitor?.student || "";
  if (ui.local.typedName) begin(ui.local.typedName, visitor, ui).then(ui.redraw);
  window.addEventListener("storage", onOtherTab);
  return () => window.removeEventListener("storage", onOtherTab);
}

/** @type {(state: SheetState, ui: Ui) => Content} */
function view({ mode, sheet, can_leave, fault }, ui) {
  const { sitting } = ui.local;
  let purpose = `worksheet ${sheet}, to hand in`;
  if (mode === "practice") purpose = sheet === "1" ? "practice" : `practice for ${sheet}`;
  const back = can_leave && button("Back to the lab", () => ui.ask("leave"));
  return [
    h("header", {}, h("h2", {}, `One update by hand: ${purpose}`), back),
    nameForm(ui),
    fault && h("p", { class: "bl-fault", role: "alert" }, fault),
    sitting && wholePaper(sitting, ui),
  ];
}

/** @type {(sitting: Sitting, ui: Ui) => Content} */
function wholePaper(sitting, ui) {
  const { student, paper, report } = sitting;
  const answers = answersOf(student, ui);

  /** @param {PartState} part */
  function section({ title, formulas, steps }) {
    const shown = steps.filter((step) => step.is_asked || sitting.solution);
    if (shown.length + formulas.length === 0) return null;
    return h(
      "section",
      {},
      h("h3", {}, title),
      formulas.length > 0 && h("p", { class: "bl-formula" }, subscripted(formulas.join("\n"))),
      shown.map(line),
    );
  }

  /** @param {QuestionState} step */
  function line(step) {
    if (step.is_asked) return question(step, answers[step.key] ?? "", sitting, ui);
    return h("small", {}, `${step.label}: ${sitting.solution?.[step.key]}`);
  }

  const whose = ui.state.personal ? `These numbers are for ${student}. ` : "";
  const alt = "The network, with the weights that the tables give";

  const warning = "This browser is not keeping your answers, so do not reload the page.";
  return [
    h("p", {}, `${whose}${paper.rules} ${MARKING}`),
    h(
      "div",
      { class: "bl-network-and-givens" },
      h("img", { src: paper.diagram, alt }),
      h("div", { class: "bl-givens" }, paper.givens.map(given)),
    ),
    h("div", { class: "bl-questions" }, paper.parts.map(section)),
    controlRow(finishingButtons(sitting, ui), h("b", { role: "status" }, report)),
    isUnstored(student, ui) && h("p", { class: "bl-fault", "data-unkept": true }, warning),
    window.ownWork && h("p", { class: "bl-note" }, window.ownWork.whereItIsKept()),
    clearingButtons(sitting, ui),
  ];
}

/** @param {GivenState} table */
function given({ title, columns, rows }) {
  const heads = columns.map((name) => h("th", { scope: "col" }, name));
  return h(
    "table",
    {},
    h("caption", {}, title),
    heads.length > 0 && h("tr", {}, h("td", {}), heads),
    rows.map(givenRow),
  );
}

/** @param {string[]} row */
function givenRow([name, ...values]) {
  const cells = values.map((value) => h("td", {}, value));
  return h("tr", {}, h("th", { scope: "row" }, name), cells);
}

/** @type {(question: QuestionState, answer: string, sitting: Sitting, ui: Ui) => Content} */
function question({ key, label }, answer, sitting, ui) {
  /** @param {On<HTMLInputElement>} event */
  function oninput(event) {
    setAnswer(sitting, key, event.currentTarget.value, ui);
    delete sitting.marks[key];
    sitting.report = "";
    sitting.warned = false;
    if (ui.state.mode === "practice") stayAwake(ui);
  }

  function onfocus() {
    ui.local.typingIn = key;
  }

  function onblur() {
    ui.local.typingIn = "";
  }

  // A number is often not one while it is being typed.
  const isFaulty = ui.local.typingIn !== key && isUnreadable(answer, ui);
  /** @type {MarkState | undefined} */
  const mark = isFaulty ? { verdict: "unreadable", hint: null } : sitting.marks[key];
  const box = h("input", {
    type: "text",
    autocomplete: "off",
    maxlength: 30,
    "aria-label": label,
    "aria-invalid": isFaulty && "true",
    value: answer,
    oninput,
    onfocus,
    onblur,
    // A box left half-typed in this tab must still take up what another tab writes in it.
    after: endTyping,
  });
  return h(
    "label",
    { key, class: "bl-question" },
    label,
    box,
    h("span", { class: mark?.verdict }, mark && VERDICTS[mark.verdict]),
    mark?.hint && h("small", {}, mark.hint),
    sitting.solution && h("small", {}, sitting.solution[key]),
  );
}

// Typing alone never reaches Python, and Binder stops a kernel that hears nothing for ten minutes.
/** @param {Ui} ui */
function stayAwake(ui) {
  if (Date.now() < ui.local.awakeUntil) return;
  ui.local.awakeUntil = Date.now() + 60_000;
  ui.ask("ping");
}

/** @type {(sitting: Sitting, ui: Ui) => Content} */
function finishingButtons(sitting, ui) {
  const { student, paper, solution } = sitting;

  async function check() {
    const result = await ui.ask("feedback", paper.student, answersOf(student, ui));
    if (result) [sitting.marks, sitting.report] = result;
  }

  async function toggleSolution() {
    sitting.solution = solution ? null : await ui.ask("solution", paper.student);
  }

  if (ui.state.mode === "hand-in") {
    const label = sitting.warned ? "Download it as it is" : "Download the file to hand in";
    return button(label, () => handIn(sitting, ui), { class: "bl-primary" });
  }
  return [
    button("Check my answers", check, { class: "bl-primary" }),
    button(solution ? "Hide the worked solution" : "Show the worked solution", toggleSolution),
  ];
}

export default widget({ view, local, start });
