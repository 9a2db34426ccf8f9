// What every widget has in common. Start reading the JavaScript here.
//
// A widget is a file that ends in `export default widget({ view })`. The view is a function that
// takes the state that Python last sent, and describes what should be on the page. The widget sends
// the user's actions to Python with `ui.ask`, and Python answers with a new state.
//
// web_widget.py joins a widget's modules into one script. It understands only named imports, and
// `export` in front of a function, a class or a const.

import { patch } from "./patch.js";
import { Requests } from "./requests.js";

/** @import { Content } from "./html.js" */
/** @import { Model } from "./requests.js" */

/**
 * One widget at one position on the page. A notebook can show the same widget more than once.
 * @template State what Python sends
 * @template [Local=unknown] what only the page knows, such as whether a dialog is open
 */
export class Ui extends Requests {
  /**
   * @param {Model} model
   * @param {HTMLElement} element
   * @param {Local} local
   * @param {() => void} redraw
   * @param {AbortSignal} signal aborted when the widget leaves the page, to remove its listeners
   */
  constructor(model, element, local, redraw, signal) {
    super(model, element);
    this.model = model;
    this.element = element;
    this.local = local;
    this.redraw = redraw;
    this.signal = signal;
  }

  /** @param {Partial<Local>} changes */
  setLocal(changes) {
    Object.assign(/** @type {object} */ (this.local), changes);
  }

  /** @returns {State} */
  get state() {
    return this.model.get("state");
  }

  // Returns the workbench or worksheet around the widget, or null if it is not yet on the page.
  /** @returns {HTMLElement | null} */
  get workbench() {
    return this.element.closest(".bl");
  }
}

/**
 * @template State, Local
 * @param {object} parts
 * @param {(state: State, ui: Ui<State, Local>) => Content} parts.view
 * @param {Local} [parts.local] the initial value of `ui.local`
 * @param {(ui: Ui<State, Local>) => void} [parts.start] called before the first drawing
 */
export function widget({ view, local, start }) {
  /** @param {{ model: Model, el: HTMLElement }} host */
  function render({ model, el }) {
    const lifetime = new AbortController();
    const ownLocal = /** @type {Local} */ (structuredClone(local));
    /** @type {Ui<State, Local>} */
    const ui = new Ui(model, el, ownLocal, redraw, lifetime.signal);
    let hasStarted = false;

    function redraw() {
      if (!hasStarted) {
        // A slow browser may show the widget before its first state arrives.
        if (Object.keys(model.get("state")).length === 0) return;
        hasStarted = true;
        start?.(ui);
      }
      patch(el, view(ui.state, ui), redraw);
    }

    model.on("change:state", redraw);
    // The static site sends this event when the state of its offline copy changes.
    addEventListener("bl-site", redraw, { signal: lifetime.signal });
    redraw();
    return () => lifetime.abort();
  }
  return { render };
}
