// Where the page is running: in a notebook, in the app on a server, or on the static site.

// Returns true in the app, whether served or static, and false in a notebook.
export function inApp() {
  return Boolean(document.body.dataset.voila) || onSite();
}

// Returns true in the static site's app, where Python runs in the browser.
export function onSite() {
  return Boolean(document.body.dataset.site);
}

export function wasReloaded() {
  const [navigation] = performance.getEntriesByType("navigation");
  return navigation instanceof PerformanceNavigationTiming && navigation.type === "reload";
}

// Returns the prefix of every storage key. The users of a JupyterHub share one origin, and so can
// two static sites, so the prefix includes the path. Binder's path is left out, because it changes
// at every launch.
/** @param {{ on_binder: boolean }} state */
export function storageName(state) {
  const config = document.getElementById("jupyter-config-data")?.textContent ?? "{}";
  const { baseUrl = onSite() ? new URL(".", location.href).pathname : "/" } = JSON.parse(config);
  if (state.on_binder || baseUrl === "/") return "backprop-lab";
  return `backprop-lab${baseUrl}`;
}
