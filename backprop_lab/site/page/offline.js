// Asks the service worker to keep a part of the site, so that it works with no network.

const ROOT = new URL("../", import.meta.url).href;
const BUILD_NAME = new URL(".", import.meta.url).href.slice(ROOT.length, -1);

// An attribute of the body holds the state of the offline copy, and an event announces a change.
/** @param {"downloading" | "ready" | "failed" | "impossible"} state */
function showState(state) {
  document.body.dataset.offline = state;
  dispatchEvent(new Event("bl-site"));
}

/** @param {"app" | "lessons"} part */
export async function keepOffline(part) {
  try {
    // The cache is checked first, because registering waits for a host that may never answer.
    const cacheName = `backprop-lab ${ROOT} ${BUILD_NAME}`;
    const isKept = await caches.match(`${ROOT}kept-whole/${part}`, { cacheName });
    showState(isKept ? "ready" : "downloading");
    const registration = await navigator.serviceWorker.register(`${ROOT}service-worker.js`);
    await registration.update().catch(() => {}); // There may be no network.
    await navigator.serviceWorker.ready;
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    const channel = new MessageChannel();
    channel.port1.onmessage = ({ data: isComplete }) =>
      showState(isComplete || isKept ? "ready" : "failed");
    worker?.postMessage(part, [channel.port2]);
  } catch (error) {
    // A TypeError is a failed download. Otherwise storage is forbidden, or there is no HTTPS.
    const isDownload = error instanceof TypeError && "serviceWorker" in navigator;
    if (document.body.dataset.offline !== "ready") showState(isDownload ? "failed" : "impossible");
  }
}
