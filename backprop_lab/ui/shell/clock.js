// This widget drives training by sending Python a "tick" for each frame, and shows a banner if
// Python stops answering. Because the browser asks, nothing runs once the page is closed or hidden,
// and a slow machine or network gets fewer frames instead of a queue of them.

import { inApp } from "../shared/host.js";
import { h } from "../shared/html.js";
import { widget } from "../shared/widget.js";
import { shareKeys } from "./notebook_keys.js";

/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<ClockState, typeof local>} Ui */
/** @typedef {{ awake?: boolean }} ClockState */

const local = { isPythonSilent: false };

const MAX_TICKS_IN_FLIGHT = 8;
const FRAMES_AVERAGED = 8;

// All times in this file are in milliseconds.
const MIN_TICK_INTERVAL = 16;
const MAX_FRAME_TIME = 100; // a longer gap between frames is a pause, and not slow painting
const QUEUEING_LATENCY = 150; // ticks are queueing if latency is this far above its minimum

/** @param {Ui} ui */
function runFrameLoop(ui) {
  let isScheduled = false;
  let isVisible = false;
  let ticksInFlight = 0;
  let isQueueing = false;
  let minLatency = Infinity; // latency is a round trip minus Python's working time
  let tickInterval = MIN_TICK_INTERVAL;
  let nextTickTime = 0;
  let lastFrameTime = 0;
  let meanFrameTime = 0; // a moving average of the time between frames

  function schedule() {
    if (!isScheduled) requestAnimationFrame(onFrame);
    isScheduled = true;
  }

  /** @param {number} now */
  function onFrame(now) {
    isScheduled = false;
    if (ui.signal.aborted || !ui.state.awake) return;
    schedule();
    // Animation frames continue in a notebook that is behind another of JupyterLab's tabs.
    const wasVisible = isVisible;
    isVisible = ui.workbench?.checkVisibility() ?? false;
    if (!isVisible) return;
    if (!wasVisible) ui.ask("come_into_sight");
    const frameTime = Math.min(now - lastFrameTime, MAX_FRAME_TIME);
    meanFrameTime += (frameTime - meanFrameTime) / FRAMES_AVERAGED;
    lastFrameTime = now;
    // A second tick keeps Python busy while a frame is painted, and further ticks hide the latency.
    const wantedInFlight = isQueueing ? 1 : 2 + Math.floor(minLatency / tickInterval);
    const allowedInFlight = Math.min(wantedInFlight, MAX_TICKS_IN_FLIGHT);
    if (now < nextTickTime || ticksInFlight >= allowedInFlight || ui.local.isPythonSilent) return;
    nextTickTime = Math.max(nextTickTime + tickInterval, now + tickInterval / 2);
    tick();
  }

  async function tick() {
    const sentAt = performance.now();
    ticksInFlight += 1;
    /** @type {number} */
    const busySeconds = (await ui.ask("tick", meanFrameTime / 1000)) ?? 0;
    const busyTime = 1000 * busySeconds;
    const roundTrip = performance.now() - sentAt;
    const latency = roundTrip - busyTime;
    ticksInFlight -= 1;
    minLatency = Math.min(minLatency, Math.max(0, latency));
    isQueueing = latency > minLatency + QUEUEING_LATENCY;
    // Ticks go slightly faster than Python can answer them, but slow down to let a queue drain.
    tickInterval = Math.max(MIN_TICK_INTERVAL, 0.9 * busyTime, isQueueing ? 1.5 * roundTrip : 0);
  }

  ui.model.on("change:state", schedule);
  schedule();
}

// Every widget reports whether Python is answering its requests; see requests.js.
/** @type {(event: Event, ui: Ui) => void} */
function onConnectionReport(event, ui) {
  const { target, detail } = /** @type {CustomEvent & { target: Element }} */ (event);
  if (target.closest(".bl") !== ui.workbench) return;
  const silent = detail === "silent";
  if (silent) ui.ask("show_again");
  if (silent !== ui.local.isPythonSilent) {
    ui.local.isPythonSilent = silent;
    ui.redraw();
  }
}

/** @param {Ui} ui */
function start(ui) {
  const { signal } = ui;
  shareKeys(ui);
  document.addEventListener("bl-connection", (event) => onConnectionReport(event, ui), { signal });
  runFrameLoop(ui);
}

/** @type {(state: ClockState, ui: Ui) => Content} */
function view(state, ui) {
  if (!ui.local.isPythonSilent) return null;
  const advice = inApp()
    ? "If this lasts, reload the page: your work will be offered back."
    : "A cell may be running. If the kernel has stopped, run this cell again.";
  const attributes = { class: "bl-banner", role: "alert", popover: "manual", after: showOnTop };
  return h("p", attributes, `Python is not answering. ${advice}`);
}

// A popover is positioned in the window and above any dialog, whatever box holds the workbench.
/** @param {HTMLElement} banner */
function showOnTop(banner) {
  if (banner.isConnected) banner.togglePopover(true);
}

export default widget({ view, local, start });
