// Where the page is running.

// False in a notebook.
export function inApp() {
  return Boolean(document.body.dataset.voila) || onSite();
}

// The app of the static site, where Python runs in this browser.
export function onSite() {
  return Boolean(document.body.dataset.site);
}

export function wasReloaded() {
  const [navigation] = performance.getEntriesByType("navigation");
  return navigation instanceof PerformanceNavigationTiming && navigation.type === "reload";
}

export const PRIVACY = "Everything runs in this browser: your data never leave it.";

// A hub's users share one origin, and so one storage; their servers' paths tell them apart.
// So do the paths of two static sites. On Binder the path is new at each launch, for the same user.
/** @param {{ on_binder: boolean }} state */
export function storageName(state) {
  const config = document.getElementById("jupyter-config-data")?.textContent ?? "{}";
  const { baseUrl = onSite() ? new URL(".", location.href).pathname : "/" } = JSON.parse(config);
  if (state.on_binder || baseUrl === "/") return "backprop-lab";
  return `backprop-lab${baseUrl}`;
}
