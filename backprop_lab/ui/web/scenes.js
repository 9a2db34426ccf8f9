// The guide for a first visit, and the menu of scenes.

import { choices, dialog } from "./dialog.js";
import { inApp, onSite } from "./host.js";
import { button, controlRow, h } from "./html.js";
import { widget } from "./widget.js";

/** @import { Card } from "./dialog.js" */
/** @import { Content } from "./html.js" */
/** @typedef {import("./widget.js").Ui<ScenesState, typeof local>} Ui */

/**
 * @typedef {object} ScenesState
 * @property {Card[]} scenes
 */

const local = { open: false };

const LESSONS = "lessons/lab/index.html?path=00-start-here.ipynb";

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
  function open() {
    ui.local.open = true;
  }

  return [
    onSite() && h("a", { href: LESSONS, target: "_blank" }, "Lessons"),
    button("Guide & scenes", open, { "aria-haspopup": "dialog" }),
    ui.local.open && guide(state, ui),
  ];
}

/** @type {(state: ScenesState, ui: Ui) => Content} */
function guide({ scenes }, ui) {
  function close() {
    ui.local.open = false;
  }

  function beginLecture() {
    close();
    return ui.ask("set_lecture", true);
  }

  /** @param {string} name */
  function openScene(name) {
    close();
    return ui.ask("open_scene", name);
  }

  const steps = GUIDE.map(([title, text]) => h("p", {}, h("b", {}, title), h("br", {}), text));
  const lecture = button("Lecture mode", beginLecture, { title: "Large type for a projector" });
  const worksheets = [
    h("a", { href: "?worksheet=practice", target: "_blank" }, "Practise one update by hand"),
    h("a", { href: "?worksheet=hand-in", target: "_blank" }, "Worksheet to hand in"),
  ];
  const licences = h("a", { href: "licences.txt", target: "_blank" }, "Licences");
  return dialog(
    "How to use the lab",
    close,
    h("div", { class: "bl-guide" }, steps),
    controlRow(lecture, inApp() && worksheets, onSite() && licences),
    choices(scenes, null, openScene),
  );
}

export default widget({ view, local });
