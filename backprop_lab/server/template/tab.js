// Asks the user before they leave unsaved work, and tells the server when the tab has closed.

// The page's configuration is empty until the server has started the kernel.
/** @returns {Record<string, string>} */
function pageConfig() {
  try {
    return JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  } catch {
    return {};
  }
}

/** @param {string} text */
function showBanner(text) {
  const banner = document.createElement("p");
  banner.id = "banner";
  banner.setAttribute("role", "alert");
  banner.textContent = `${text} Reload the page to start again.`;
  document.getElementById("banner")?.remove();
  document.getElementById("loading")?.remove();
  document.body.prepend(banner);
}

// Jupyter accepts a POST only if it repeats the _xsrf cookie, which Voilà's page never sets.
// Any value serves: the proof is that another site can neither read nor write it.
/** @param {string} baseUrl */
function xsrfToken(baseUrl) {
  const found = document.cookie.match(/(?:^|; )_xsrf=([^;]+)/);
  if (found) return found[1];
  const token = crypto.getRandomValues(new Uint32Array(4)).join("x");
  document.cookie = `_xsrf=${token}; path=${baseUrl}; samesite=lax`;
  return token;
}

/** @param {BeforeUnloadEvent} event */
function askBeforeLeaving(event) {
  // Voilà's listener, added after this one, ends the kernel even if the user chooses to stay.
  event.stopImmediatePropagation();
  if (document.querySelector("[data-unkept]")) event.preventDefault();
}

addEventListener("beforeunload", askBeforeLeaving, { capture: true });

addEventListener("pagehide", () => {
  const { baseUrl, kernelId } = pageConfig();
  if (!kernelId) return;
  const form = new URLSearchParams({ _xsrf: xsrfToken(baseUrl) });
  navigator.sendBeacon(`${baseUrl}voila/api/shutdown/${kernelId}`, form);
});

// A page from the back/forward cache has said goodbye, and so has no kernel.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  showBanner("The lab stopped when you left this page.");
  // Unsaved work stays in view until the user reloads the page.
  if (!document.querySelector("[data-unkept]")) location.reload();
});
