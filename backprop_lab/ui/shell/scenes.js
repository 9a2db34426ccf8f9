// This widget is the "Guide & scenes" dialog: a guide for a first visit, and the menu of scenes.

import { cardGrid, dialog } from "../shared/dialog.js";
import { onSite } from "../shared/host.js";
import { button, controlRow, h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Card } from "../shared/dialog.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */
/** @typedef {import("../shared/widget.js").Ui<ScenesState, typeof local>} Ui */

/**
 * @typedef {object} ScenesState
 * @property {Card[]} scenes
 * @property {boolean} has_a_lecture whether the list begins with a teacher's own scenes
 * @property {[name: string, modes: string[]][]} sheets the teacher's worksheets
 */

const local = { open: false };

const LESSONS_URL = "lessons/lab/index.html?path=00-start-here.ipynb";

const GUIDE = [
  [
    "1. Watch",
    "Press Train. Each square is what one unit answers, the curve is the network's error, " +
      "and the last line says what is happening.",
  ],
  [
    "2. Meddle",
    "Drag the learning rate, the momentum or the hidden units while it runs. " +
      "Drag the timeline to look back.",
  ],
  [
    "3. Ask",
    "Click any number for its formula. " +
      "Press Step to follow one update from input to weight change.",
  ],
];

/** @type {(state: ScenesState, ui: Ui) => Content} */
function view(state, ui) {
  return [
    onSite() && h("a", { href: LESSONS_URL, target: "_blank" }, "Lessons"),
    button("Guide & scenes", () => ui.setLocal({ open: true }), { "aria-haspopup": "dialog" }),
    ui.local.open && guideDialog(state, ui),
  ];
}

/** @type {(state: ScenesState, ui: Ui) => Content} */
function guideDialog({ scenes, has_a_lecture, sheets }, ui) {
  function close() {
    ui.local.open = false;
  }

  /** @param {Request} request */
  function closeAndAsk(...request) {
    close();
    return ui.ask(...request);
  }

  /** @param {ScenesState["sheets"][0]} sheet */
  function sheetButtons([name, modes]) {
    return modes.map((mode) => {
      const label = mode === "practice" ? `Practise ${name}` : `${name}, to hand in`;
      return button(label, () => closeAndAsk("open_worksheet", mode, "hosted", name));
    });
  }

  const steps = GUIDE.map(([title, text]) => h("p", {}, h("b", {}, title), h("br", {}), text));
  return dialog(
    "How to use the lab",
    close,
    h("div", { class: "bl-guide" }, steps),
    controlRow(
      button("Lecture mode", () => closeAndAsk("set_lecture", true), {
        title: "Large type for a projector",
      }),
      has_a_lecture && button("Present the lecture", () => closeAndAsk("present", "hosted")),
      sheets.map(sheetButtons),
      sheets.length === 0 &&
        button("Practise one update by hand", () =>
          closeAndAsk("open_worksheet", "practice", "hosted", "1"),
        ),
      onSite() && h("a", { href: "licences.txt", target: "_blank" }, "Licences"),
    ),
    cardGrid(scenes, null, (name) => closeAndAsk("open_scene", name)),
  );
}

export default widget({ view, local });
