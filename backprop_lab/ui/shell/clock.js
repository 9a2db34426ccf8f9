// The browser asks for each frame. So nothing runs once the page is closed, hidden or replaced,
// and a slow machine or network gets fewer frames rather than a queue of them.

import { inApp } from "../shared/host.js";
import { h } from "../shared/html.js";
import { shareKeys } from "../shared/keys.js";
import { widget } from "../shared/widget.js";

/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<ClockState, typeof local>} Ui */
/** @typedef {{ awake?: boolean }} ClockState */

const local = {
  silent: false, // Python has not answered for some seconds
};

const MOST_UNDER_WAY = 8;

// All times here are in milliseconds.
const SHORTEST_GAP = 16;
const SIGN_OF_A_QUEUE = 150; // by which a round trip is longer than the quickest

/** @type {(ui: Ui, stopped: AbortSignal) => void} */
function askForFrames(ui, stopped) {
  let scheduled = false;
  let inSight = false;
  let inFlight = 0;
  let queueing = false;
  let quickest = Infinity; // of the round trips, less the time that Python was at work
  let gap = SHORTEST_GAP;
  let nextAt = 0;
  let lastFrame = 0;
  let painting = 0; // a running mean of the time between frames

  function schedule() {
    if (!scheduled) requestAnimationFrame(onFrame);
    scheduled = true;
  }

  /** @param {number} now */
  function onFrame(now) {
    scheduled = false;
    if (stopped.aborted || !ui.state.awake) return;
    schedule();
    // Frames go on in a notebook that is behind another of JupyterLab's tabs.
    const wasInSight = inSight;
    inSight = ui.bench?.checkVisibility() ?? false;
    if (!inSight) return;
    if (!wasInSight) ui.ask("come_into_sight");
    painting += (Math.min(now - lastFrame, 100) - painting) / 8;
    lastFrame = now;
    // A second tick keeps Python at work while a frame is painted, and more hide a long round trip.
    // If the trip is growing, they are queueing.
    const room = queueing ? 1 : Math.min(2 + Math.floor(quickest / gap), MOST_UNDER_WAY);
    if (now < nextAt || inFlight >= room || ui.local.silent) return;
    nextAt = Math.max(nextAt + gap, now + gap / 2);
    tick();
  }

  async function tick() {
    const sent = performance.now();
    inFlight += 1;
    /** @type {number} */
    const busySeconds = (await ui.ask("tick", painting / 1000)) ?? 0;
    const [busy, roundTrip] = [1000 * busySeconds, performance.now() - sent];
    inFlight -= 1;
    quickest = Math.min(quickest, Math.max(0, roundTrip - busy));
    queueing = roundTrip - busy > quickest + SIGN_OF_A_QUEUE;
    gap = Math.max(SHORTEST_GAP, 0.9 * busy, queueing ? 1.5 * roundTrip : 0);
  }

  ui.model.on("change:state", schedule);
  schedule();
}

// Every widget tells the clock whether its requests are being answered.
/** @type {(event: Event, ui: Ui) => void} */
function onLink(event, ui) {
  const { target, detail } = /** @type {CustomEvent & { target: Element }} */ (event);
  if (target.closest(".bl") !== ui.bench) return;
  const silent = detail === "silent";
  if (silent) ui.ask("show_again");
  if (silent !== ui.local.silent) {
    ui.local.silent = silent;
    ui.redraw();
  }
}

/** @param {Ui} ui */
function start(ui) {
  const stopper = new AbortController();
  const { signal } = stopper;
  shareKeys(() => ui.bench, signal);
  document.addEventListener("bl-link", (event) => onLink(event, ui), { signal });
  askForFrames(ui, signal);
  return () => stopper.abort();
}

/** @type {(state: ClockState, ui: Ui) => Content} */
function view(state, ui) {
  if (!ui.local.silent) return null;
  const advice = inApp()
    ? "If this lasts, reload the page: your work will be offered back."
    : "A cell may be running. If the kernel has stopped, run this cell again.";
  const attributes = { class: "bl-banner", role: "alert", popover: "manual", after: showOnTop };
  return h("p", attributes, `Python is not answering. ${advice}`);
}

// A popover is placed in the window, above any dialog, and not in the box that holds the workbench.
/** @param {HTMLElement} banner */
function showOnTop(banner) {
  if (banner.isConnected) banner.togglePopover(true);
}

export default widget({ view, local, start });
