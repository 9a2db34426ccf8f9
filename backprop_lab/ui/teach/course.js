// The teacher's dialog: their own scenes and worksheets, and the file that holds them.

import { edit, inTurn, isUnkept, keptText, recall, startKeeping, undo } from "./course_storage.js";
import { scenesSection } from "./course_scenes.js";
import { sheetsSection } from "./course_sheets.js";
import { dialog } from "../shared/dialog.js";
import { download } from "../shared/download.js";
import { button, controlRow, h } from "../shared/html.js";
import { resumeAndKeepPlace } from "./lecture_position.js";
import { chooser } from "../shared/upload.js";
import { widget } from "../shared/widget.js";

/** @import { Link } from "../shared/clipboard.js" */
/** @import { Content, Options } from "../shared/html.js" */
/** @import { Whereabouts } from "./lecture_position.js" */
/** @typedef {import("../shared/widget.js").Ui<CourseState, typeof local>} Ui */

/**
 * @typedef {object} CourseState
 * @property {{ title: string, prompt: string, about: string }[]} scenes
 * @property {{ name: string, purpose: string, modes: string[], about: string }[]} sheets
 * @property {Options} quantities that a worksheet can ask for
 * @property {Options} networks that it can be about
 * @property {number} longest_title
 * @property {number} longest_prompt
 * @property {number} limit of a file's bytes
 * @property {boolean} on_binder
 * @property {string} fault
 * @property {Whereabouts | null} place none while a scene is being opened
 */

const local = {
  open: false,
  scene: { title: "", prompt: "" },
  sheet: {
    name: "",
    purpose: "",
    network: "pattern",
    ask: ["net", "activation", "error", "delta", "change"],
    formulas: true,
    personal: true,
  },
  variants: "1",
  link: /** @type {(Link & { row: string }) | null} */ (null),
  unstored: "", // the course's text, if the browser has refused it
  isDownloaded: false, // since it refused
  history: /** @type {{ text: string, wasRemoval: boolean }[]} */ ([]), // from before each change
  lastTask: /** @type {Promise<unknown> | null} */ (null),
};

/** @type {(state: CourseState, ui: Ui) => Content} */
function view(state, ui) {
  function open() {
    ui.local.open = true;
    inTurn(() => recall(ui), ui);
  }

  return [
    button("Teach", open, { "aria-haspopup": "dialog", title: "Your own scenes and worksheets" }),
    ui.local.open && yourCourse(state, ui),
    // While this is on the page, the app's template asks before the page is closed.
    isUnkept(ui) && h("span", { "data-unkept": true, hidden: true }),
  ];
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function yourCourse(state, ui) {
  function close() {
    ui.local.open = false;
    ui.local.link = null;
  }

  return dialog(
    "Your course",
    close,
    h(
      "div",
      { class: "bl-course-parts" },
      scenesSection(state, close, ui),
      sheetsSection(state, close, ui),
      fileSection(state, ui),
    ),
    state.fault && h("p", { class: "bl-fault", role: "alert" }, state.fault),
  );
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function fileSection({ limit }, ui) {
  const lastChange = ui.local.history.at(-1);
  const undoLabel = lastChange?.wasRemoval ? "Undo the removal" : "Undo the last change";

  function save() {
    download("course.json", keptText(ui));
    ui.local.isDownloaded = true;
  }

  /** @param {File[]} files */
  async function open([file]) {
    if (file.size > limit) {
      await ui.ask("refuse", `${file.name} is too large: the limit is ${limit / 1e6} MB.`);
    } else {
      await edit(["add_course", await file.text()], ui);
    }
  }

  let note = "This browser keeps them. The file is for site, serve, print and mark.";
  if (ui.local.unstored) note = "This browser is not keeping them, so download the file.";
  return h(
    "section",
    {},
    h("h3", {}, "Course file"),
    controlRow(
      button("Download", () => inTurn(save, ui), { disabled: !keptText(ui) }),
      chooser("Add from a file", { accept: ".json" }, open),
      lastChange && button(undoLabel, () => undo(ui)),
      h("span", { class: "bl-note" }, note),
    ),
  );
}

/** @param {Ui} ui */
function start(ui) {
  const stop = startKeeping(ui);
  inTurn(() => resumeAndKeepPlace(ui), ui);
  return stop;
}

export default widget({ view, local, start });
