// Saving scenes, and putting them in order as a lecture.

import { edit, inTurn } from "./course_storage.js";
import { copyButton, linkUnder } from "./course_links.js";
import { button, controlRow, h } from "../shared/html.js";

/** @import { CourseState, Ui } from "./course.js" */
/** @import { Content } from "../shared/html.js" */

/** @type {(state: CourseState, close: () => void, ui: Ui) => Content} */
export function scenesSection(state, close, ui) {
  function present() {
    close();
    return inTurn(() => ui.ask("present", "own"), ui);
  }

  const rows = state.scenes.map((_, place) => sceneRow(place, close, ui));
  const note = "A clicker plays each scene out, and then turns to the next.";
  return h(
    "section",
    {},
    h("h3", {}, "Scenes"),
    sceneForm(state, ui),
    h("ol", {}, rows),
    rows.length > 0 &&
      controlRow(button("Present these in order", present), h("span", { class: "bl-note" }, note)),
  );
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function sceneForm({ longest_title, longest_prompt }, ui) {
  const { scene } = ui.local;

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (await edit(["save_scene", scene.title, scene.prompt], ui)) {
      ui.local.scene = { title: "", prompt: "" };
    }
  }

  /** @type {(part: "title" | "prompt", label: string, maxlength: number) => Content} */
  function box(part, label, maxlength) {
    const input = h("input", {
      type: "text",
      maxlength,
      value: scene[part],
      oninput: (event) => {
        scene[part] = event.currentTarget.value;
      },
    });
    return h("label", { class: `bl-field bl-scene-${part}` }, h("span", {}, label), input);
  }

  return h(
    "form",
    { onsubmit },
    box("title", "Title", longest_title),
    box("prompt", "Prompt: what to do, or look for", longest_prompt),
    h("button", { class: "bl-strong", title: "It keeps what is on the screen" }, "Save as a scene"),
  );
}

/** @type {(place: number, close: () => void, ui: Ui) => Content} */
function sceneRow(place, close, ui) {
  const { scenes, longest_title, longest_prompt } = ui.state;
  const scene = scenes[place];
  const row = `scene ${place + 1}`;

  /** @type {(part: "title" | "prompt", maxlength: number) => Content} */
  function box(part, maxlength) {
    return h("input", {
      type: "text",
      class: `bl-scene-${part}`,
      "aria-label": `The ${part} of ${row}`,
      title: scene.about,
      maxlength,
      value: scene[part],
      onchange: (event) => edit(["reword_scene", place, part, event.currentTarget.value], ui),
    });
  }

  /** @type {(arrow: string, way: string, to: number) => Content} */
  function mover(arrow, way, to) {
    return button(arrow, () => edit(["move_scene", place, to], ui), {
      "aria-label": `Move ${row} ${way}`,
      disabled: to < 0 || to === scenes.length,
    });
  }

  function show() {
    close();
    return inTurn(() => ui.ask("open_own_scene", place), ui);
  }

  return h(
    "li",
    { "aria-label": row },
    h("b", {}, place + 1),
    box("title", longest_title),
    box("prompt", longest_prompt),
    controlRow(
      mover("↑", "up", place - 1),
      mover("↓", "down", place + 1),
      button("Show", show),
      copyButton("Copy link", row, ["link_to_scene", place], ui),
      button("Remove", () => edit(["remove_scene", place], ui)),
    ),
    linkUnder(row, ui),
  );
}
