// Asks the service worker to keep a part of the site, so that it works with no network.

/** @param {"app" | "lessons"} part */
export async function keepOffline(part) {
  try {
    const script = new URL("../service-worker.js", import.meta.url);
    const registration = await navigator.serviceWorker.register(script);
    await registration.update().catch(() => {}); // there may be no network now
    await navigator.serviceWorker.ready;
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    const channel = new MessageChannel();
    channel.port1.onmessage = () => {
      document.body.dataset.offline = "ready";
    };
    worker?.postMessage(part, [channel.port2]);
  } catch {
    // Storage is forbidden, or the site is not on HTTPS. It works as long as there is a network.
  }
}
