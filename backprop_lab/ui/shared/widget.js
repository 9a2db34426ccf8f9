// What every widget has in common. Start reading here.
//
// A widget is a file that ends in `export default widget({ view })`. Its view is given the state
// that Python last sent, and describes what should be on the page. Whatever the user does is
// passed on with `ui.ask`, and comes back as a new state.
//
// scripts.py joins a widget's modules into one text. It knows `import { a, b } from "./file.js"`, and
// `export` in front of a function, a class or a const.

import { patch } from "./patch.js";
import { Requests } from "./requests.js";

/** @import { Content } from "./html.js" */
/** @import { Model } from "./requests.js" */

/**
 * One widget, at one place on the page.
 * @template State what Python sends
 * @template [Local=unknown] what only the page knows, such as whether a dialog is open
 */
export class Ui extends Requests {
  /**
   * @param {Model} model
   * @param {HTMLElement} element
   * @param {Local} local
   * @param {() => void} redraw
   */
  constructor(model, element, local, redraw) {
    super(model, element);
    this.model = model;
    this.element = element;
    this.local = local;
    this.redraw = redraw;
  }

  /** @returns {State} */
  get state() {
    return this.model.get("state");
  }

  // The workbench or worksheet around it. There is none until it has been put on the page.
  /** @returns {HTMLElement | null} */
  get bench() {
    return this.element.closest(".bl");
  }
}

/**
 * @template State, Local
 * @param {object} parts
 * @param {(state: State, ui: Ui<State, Local>) => Content} parts.view
 * @param {Local} [parts.local] as it is at first
 * @param {(ui: Ui<State, Local>) => (() => void) | undefined} [parts.start] returns how to stop
 */
export function widget({ view, local, start }) {
  /** @param {{ model: Model, el: HTMLElement }} host */
  function render({ model, el }) {
    /** @type {Ui<State, Local>} */
    const ui = new Ui(model, el, /** @type {Local} */ (structuredClone(local)), redraw);

    let hasStarted = false;
    /** @type {(() => void) | undefined} */
    let stop;

    function redraw() {
      if (!hasStarted) {
        // A widget is made empty, and a slow browser may put it on the page before its state comes.
        if (Object.keys(model.get("state")).length === 0) return;
        hasStarted = true;
        stop = start?.(ui);
      }
      patch(el, view(ui.state, ui), redraw);
    }

    model.on("change:state", redraw);
    addEventListener("bl-site", redraw); // the static site says that its offline copy has changed
    redraw();
    return () => {
      removeEventListener("bl-site", redraw);
      stop?.();
    };
  }
  return { render };
}
