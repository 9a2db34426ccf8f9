// Asks Python to run one of the commands in ui/commands, and waits for its answer.

import { applyUpdate } from "./updates.js";

/** @import { Manager, Update } from "./updates.js" */

/**
 * anywidget's handle on a WebWidget.
 * @typedef {object} Model
 * @property {(trait: "state" | "identity") => any} get
 * @property {(event: string, listener: (message: any, buffers: DataView[]) => void) => void} on
 * @property {(message: { id: number, action: string, values: unknown[] }) => void} send
 * @property {Manager} widget_manager
 */

/** @typedef {{ id: number, result: unknown, updates: Update[] }} Reply */
/** @typedef {[action: string, ...values: unknown[]]} Request */

export const NO_ANSWER = "That did not work. Try again.";

const USUAL_SECONDS = 6;
const PATIENT_SECONDS = 120;

export class Requests {
  #model;
  #element;
  /** @type {Map<number, (result: unknown) => void>} */
  #unanswered = new Map();
  /** @type {Request | null} */
  #newest = null;
  /** @type {Promise<void> | null} */
  #sending = null;

  /**
   * @param {Model} model
   * @param {HTMLElement} element
   */
  constructor(model, element) {
    this.#model = model;
    this.#element = element;
    model.on("msg:custom", (reply, buffers) => this.#onReply(reply, buffers));
  }

  // Whoever asked finds the page already changed.
  /** @type {(reply: Reply, buffers: DataView[]) => Promise<void>} */
  async #onReply({ id, result, updates }, buffers) {
    const manager = this.#model.widget_manager;
    await Promise.all(updates.map((update) => applyUpdate(update, buffers, manager)));
    this.#unanswered.get(id)?.(result ?? null);
  }

  // Resolves to Python's answer, which may be null; or to undefined if there is none in time.
  /** @param {Request} request */
  ask(...request) {
    return this.#askWithin(USUAL_SECONDS, request);
  }

  // For work on large data, whose answer is still wanted however late it comes.
  /** @param {Request} request */
  askPatiently(...request) {
    return this.#askWithin(PATIENT_SECONDS, request);
  }

  // For drags: one request at a time, and only the newest waits behind it.
  /** @param {Request} request */
  askLatest(...request) {
    this.#newest = request;
    this.#sending ??= this.#sendNewest();
    return this.#sending;
  }

  async #sendNewest() {
    while (this.#newest) {
      const request = this.#newest;
      this.#newest = null;
      await this.ask(...request);
    }
    this.#sending = null;
  }

  /** @type {(seconds: number, request: Request) => Promise<any>} */
  #askWithin(seconds, [action, ...values]) {
    return new Promise((resolve) => {
      const id = Math.random();
      const warning = setTimeout(() => this.#tellClock("silent"), 1000 * USUAL_SECONDS);
      const givingUp = setTimeout(resolve, 1000 * seconds);
      this.#unanswered.set(id, (result) => {
        clearTimeout(warning);
        clearTimeout(givingUp);
        this.#unanswered.delete(id);
        this.#tellClock("heard");
        resolve(result);
      });
      try {
        this.#model.send({ id, action, values });
      } catch {
        // The connection is closed. To the user that is the same as getting no answer.
      }
    });
  }

  /** @param {"silent" | "heard"} detail */
  #tellClock(detail) {
    this.#element.dispatchEvent(new CustomEvent("bl-link", { bubbles: true, detail }));
  }
}
