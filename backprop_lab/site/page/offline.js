// Asks the service worker to keep a part of the site, so that it works with no network.

const ROOT = new URL("../", import.meta.url).href;
const BUILD_NAME = new URL(".", import.meta.url).href.slice(ROOT.length, -1);

// The page's body says how the offline copy stands, and an event says when that has changed.
/** @param {"downloading" | "ready" | "failed" | "impossible"} state */
function show(state) {
  document.body.dataset.offline = state;
  dispatchEvent(new Event("bl-site"));
}

/** @param {"app" | "lessons"} part */
export async function keepOffline(part) {
  try {
    // This is looked up first, since registering waits for a host that may never answer.
    const cacheName = `backprop-lab ${ROOT} ${BUILD_NAME}`;
    const isKept = await caches.match(`${ROOT}kept-whole/${part}`, { cacheName });
    show(isKept ? "ready" : "downloading");
    const registration = await navigator.serviceWorker.register(`${ROOT}service-worker.js`);
    await registration.update().catch(() => {}); // there may be no network now
    await navigator.serviceWorker.ready;
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    const channel = new MessageChannel();
    channel.port1.onmessage = ({ data: isWhole }) => show(isWhole || isKept ? "ready" : "failed");
    worker?.postMessage(part, [channel.port2]);
  } catch (error) {
    // A TypeError is a failed download. Otherwise storage is forbidden, or there is no HTTPS.
    const isDownload = error instanceof TypeError && "serviceWorker" in navigator;
    if (document.body.dataset.offline !== "ready") show(isDownload ? "failed" : "impossible");
  }
}
