// An answer from Python brings all that has changed in any widget. See Channel in web.py.

/**
 * @typedef {object} Update
 * @property {string} widget
 * @property {Record<string, unknown>} values
 * @property {Record<string, number>} buffers for a value that is bytes: which buffer it is
 * @property {string[]} gone
 */

/**
 * As much as is used of ipywidgets' WidgetModel, and of its manager.
 * @typedef {{ get: (trait: string) => any, set_state: (traits: object) => void }} WidgetModel
 * @typedef {{ get_model: (id: string) => Promise<WidgetModel> }} Manager
 */

/** @type {(update: Update, buffers: DataView[], manager: Manager) => Promise<void>} */
export async function applyUpdate(update, buffers, manager) {
  const model = await manager.get_model(update.widget);
  const state = { ...model.get("state"), ...update.values };
  for (const [key, index] of Object.entries(update.buffers)) state[key] = buffers[index];
  for (const key of update.gone) delete state[key];
  model.set_state({ state });
}

// A copy, since an array of numbers cannot begin at just any byte of a message.
/** @type {(bytes: DataView) => ArrayBuffer} */
export function bufferOf({ buffer, byteOffset, byteLength }) {
  return /** @type {ArrayBuffer} */ (buffer.slice(byteOffset, byteOffset + byteLength));
}
