// Sends commands to Python and waits for the replies. A reply also carries the state changes of
// every widget on the screen; see Channel in web_widget.py.

/**
 * anywidget's model of a WebWidget.
 * @typedef {object} Model
 * @property {(trait: "state" | "identity") => any} get
 * @property {(event: string, listener: (message: any, buffers: DataView[]) => void) => void} on
 * @property {(message: { id: number, action: string, values: unknown[] }) => void} send
 * @property {Manager} widget_manager
 */

/** @typedef {{ id: number, result: unknown, updates: Update[] }} Reply */
/** @typedef {[action: string, ...values: unknown[]]} Request */

/**
 * The changes to one widget's state.
 * @typedef {object} Update
 * @property {string} widget
 * @property {Record<string, unknown>} values
 * @property {Record<string, number>} buffers for each value that is bytes, the index of its buffer
 * @property {string[]} gone the keys to delete from the state
 */

/**
 * The parts of ipywidgets' model and widget manager that are used here.
 * @typedef {{ get: (trait: string) => any, set_state: (traits: object) => void }} WidgetModel
 * @typedef {{ get_model: (id: string) => Promise<WidgetModel> }} Manager
 */

export const NO_ANSWER = "That did not work. Try again.";

const TIMEOUT_SECONDS = 6;
const LONG_TIMEOUT_SECONDS = 120;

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

  // The updates are applied first, so that the caller of `ask` finds the page already redrawn.
  /** @type {(reply: Reply, buffers: DataView[]) => Promise<void>} */
  async #onReply({ id, result, updates }, buffers) {
    const manager = this.#model.widget_manager;
    await Promise.all(updates.map((update) => applyUpdate(update, buffers, manager)));
    this.#unanswered.get(id)?.(result ?? null);
  }

  // Resolves to Python's result, which may be null, or to undefined after a timeout.
  /** @param {Request} request */
  ask(...request) {
    return this.#askWithin(TIMEOUT_SECONDS, request);
  }

  // Works like `ask`, with a longer timeout for work on large data.
  /** @param {Request} request */
  askPatiently(...request) {
    return this.#askWithin(LONG_TIMEOUT_SECONDS, request);
  }

  // Sends one request at a time, and drops all but the newest of those waiting. Drags use this.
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
      const warning = setTimeout(() => this.#reportConnection("silent"), 1000 * TIMEOUT_SECONDS);
      const timeout = setTimeout(resolve, 1000 * seconds);
      this.#unanswered.set(id, (result) => {
        clearTimeout(warning);
        clearTimeout(timeout);
        this.#unanswered.delete(id);
        this.#reportConnection("heard");
        resolve(result);
      });
      try {
        this.#model.send({ id, action, values });
      } catch {
        // The connection is closed, which the timeouts report like any other missing answer.
      }
    });
  }

  // clock.js listens for this event, and shows a banner while Python is silent.
  /** @param {"silent" | "heard"} detail */
  #reportConnection(detail) {
    this.#element.dispatchEvent(new CustomEvent("bl-connection", { bubbles: true, detail }));
  }
}

/** @type {(update: Update, buffers: DataView[], manager: Manager) => Promise<void>} */
async function applyUpdate(update, buffers, manager) {
  const model = await manager.get_model(update.widget);
  const state = { ...model.get("state"), ...update.values };
  for (const [key, index] of Object.entries(update.buffers)) state[key] = buffers[index];
  for (const key of update.gone) delete state[key];
  model.set_state({ state });
}

// A typed array must start at an aligned offset, so the bytes are copied out of their message.
/** @type {(bytes: DataView) => ArrayBuffer} */
export function copyBytes({ buffer, byteOffset, byteLength }) {
  return /** @type {ArrayBuffer} */ (buffer.slice(byteOffset, byteOffset + byteLength));
}
