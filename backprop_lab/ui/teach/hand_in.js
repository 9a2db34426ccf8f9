// The answer file that a student hands in. The browser builds the file, so that it can be
// downloaded even after the kernel has stopped.

import { download } from "../shared/file_transfer.js";
import { loadAnswers } from "./answer_storage.js";
import { formatAnswerCount, nameChanged } from "./student_name.js";

/** @import { Attempt, Ui } from "./worksheet.js" */

/** @type {(attempt: Attempt, ui: Ui) => void} */
export function handIn(attempt, ui) {
  if (nameChanged(attempt, ui)) {
    ui.setLocal({ nameQuestion: "same person?", focusQuestion: true });
    return;
  }
  const { student, paper } = attempt;
  const answers = allAnswers(attempt, ui);
  const unreadable = Object.values(answers).filter((text) => isUnreadable(text, ui)).length;
  if (unreadable > 0 && !attempt.wasWarned) {
    attempt.wasWarned = true;
    attempt.report = `Not saved yet: ${formatAnswerCount(unreadable)} cannot be read as a number.`;
    ui.element.querySelector("[aria-invalid]")?.scrollIntoView({ block: "nearest" });
    return;
  }
  const correction = student === paper.student ? {} : { corrected_name: student };
  const timestamp = `${new Date().toISOString().slice(0, 19)}+00:00`;
  const content = { ...paper.heading, ...correction, saved: timestamp, answers };
  const words = `worksheet ${ui.state.sheet} ${student}`.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  const name = `${words.join("-")}.json`;
  download(name, `${JSON.stringify(content, null, 1)}\n`);

  const missing = unreadable + Object.values(answers).filter((text) => !text.trim()).length;
  attempt.report = `Saved as ${name}.`;
  if (missing > 0) attempt.report += ` Blank or not a number: ${formatAnswerCount(missing)}.`;
}

/** @type {(text: string, ui: Ui) => boolean} */
export function isUnreadable(text, ui) {
  return !new RegExp(`^(${ui.state.number})?$`).test(text.trim());
}

// Returns the answers in the paper's order, including the blank ones.
/** @type {(attempt: Attempt, ui: Ui) => Record<string, string>} */
function allAnswers({ student, paper }, ui) {
  const typed = loadAnswers(student, ui);
  const questions = paper.parts.flatMap((part) => part.steps).filter((step) => step.is_asked);
  return Object.fromEntries(questions.map(({ key }) => [key, typed[key] ?? ""]));
}
