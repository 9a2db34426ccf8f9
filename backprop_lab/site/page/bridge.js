// Connects the page's widgets to Python, whose end of the connection is browser/bridge.py.

/** @typedef {[json: string, buffers: Uint8Array[]][]} Batch */

// One widget's channel to Python, with the methods that ipywidgets expects of a kernel's comm.
class Comm {
  target_name = "jupyter.widget";
  /** @type {Record<string, (message: object) => unknown>} */
  listeners = {};
  #post;

  /**
   * @param {string} id
   * @param {(content: string) => void} post
   */
  constructor(id, post) {
    this.comm_id = id;
    this.#post = post;
  }

  /** @type {(data: object, callbacks?: any) => string} */
  send(data, callbacks) {
    this.#post(JSON.stringify({ comm_id: this.comm_id, data }));
    // A widget holds back its next change until it hears that the kernel is idle.
    setTimeout(() => callbacks?.iopub?.status?.({ content: { execution_state: "idle" } }));
    return "";
  }

  /** @param {(message: object) => unknown} listener */
  on_msg(listener) {
    this.listeners.comm_msg = listener;
  }

  /** @param {(message: object) => unknown} listener */
  on_close(listener) {
    this.listeners.comm_close = listener;
  }

  close() {
    this.listeners = {};
  }
}

export class Bridge {
  /** @type {Map<string, Comm>} */
  #comms = new Map();
  #queue = Promise.resolve();
  #display = Promise.withResolvers();
  displayed = this.#display.promise;
  #manager;
  #post;

  /**
   * @param {Promise<any>} manager ipywidgets' HTMLManager
   * @param {(content: string) => void} post sends a message to Python
   */
  constructor(manager, post) {
    this.#manager = manager;
    this.#post = post;
  }

  // The messages are handled one at a time and in order, as a kernel's messages would be.
  /** @type {(batch: Batch, container: HTMLElement) => Promise<void>} */
  receive(batch, container) {
    this.#queue = this.#queue.then(async () => {
      const manager = await this.#manager;
      for (const [json, buffers] of batch) {
        const views = buffers.map(({ buffer }) => new DataView(buffer));
        await this.#handle({ ...JSON.parse(json), buffers: views }, manager, container);
      }
    });
    return this.#queue;
  }

  /** @type {(message: any, manager: any, container: HTMLElement) => Promise<void>} */
  async #handle(message, manager, container) {
    const id = message.content.comm_id;
    if (message.type === "comm_open") {
      this.#comms.set(id, new Comm(id, this.#post));
      await manager.handle_comm_open(this.#comms.get(id), message);
    } else if (message.type === "display") {
      await manager.display_view(manager.create_view(await manager.get_model(id)), container);
      this.#display.resolve(undefined);
    } else {
      await this.#comms.get(id)?.listeners[message.type]?.(message);
    }
  }
}
