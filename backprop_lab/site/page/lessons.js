// Adds a bar to the bottom of JupyterLite's page, which says where the work is kept and whether a
// download has failed. The build pastes this script into the page, so it runs even if others fail.

{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const assets = new URL(`../../${script.dataset.assets}/`, location.href).href;
  const OFFLINE_DELAY_MS = 8000; // The kernel has the network to itself until then.
  const STALL_MS = 30_000; // A download has stalled if it reports nothing for this long.
  const PHONE_WIDTH = 760; // In a narrower window, the list of files leaves the lesson no room.

  /** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, properties: object) => HTMLElementTagNameMap[K]} */
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const bar = create("footer", { id: "bl-bar" });
  const banner = create("p", { id: "bl-banner", role: "alert", hidden: true });
  const note = create("span", { role: "status" });
  let stallTimer = 0;

  /** @param {string} text */
  const showBanner = (text) => {
    Object.assign(banner, { textContent: text, hidden: !text });
  };

  const showFailedDownload = () => {
    clearTimeout(stallTimer);
    noteFailedDownload(assets);
    showBanner(
      "A part of the lessons could not be downloaded. Save your work, check the connection, and " +
        "reload the page.",
    );
  };

  // Each kernel is a worker of this page, and python.js sends news from inside it.
  /** @param {MessageEvent} event */
  const onKernelMessage = ({ data }) => {
    const news = data?.pythonNews;
    if (!news) return;
    clearTimeout(stallTimer);
    if (news.hasFailed) {
      showFailedDownload();
    } else if (news.isReady) {
      showBanner(browserProblem());
    } else if (news.share < 1) {
      const warning = "Python's download has stalled. Save your work, and reload the page.";
      stallTimer = setTimeout(showBanner, STALL_MS, warning);
    }
  };

  const browserProblem = () => {
    if (!CSS.supports("color", "light-dark(red, red)") || !window.WebAssembly) {
      return "The lessons need a browser from late 2024 or later, with WebAssembly.";
    }
    if (!isSecureContext) {
      return (
        "This site is not on HTTPS, which Python needs in order to read or save your files. " +
        "The lessons still run, and you can still save the notebooks."
      );
    }
    return "";
  };

  const saveOpenFiles = async () => {
    for (const { context } of window.jupyterapp?.shell.widgets("main") ?? []) {
      if (context?.model.dirty) await context.save();
    }
  };

  const addControls = async () => {
    const ownWork = await import(`${assets}own_work.js`);
    const showStorage = () => {
      note.textContent = ownWork.whereItIsKept();
    };
    const onclick = async () => {
      await saveOpenFiles();
      note.textContent = await ownWork.downloadAll();
      setTimeout(showStorage, 6000);
    };
    const link = { href: new URL("../", assets), target: "_blank", textContent: "Open the app" };
    bar.append(
      note,
      create("button", { onclick, textContent: "Download all my work" }),
      create("a", link),
    );
    showStorage();
    addEventListener("bl-site", showStorage);
    ownWork.askToKeepStorage();
  };

  const keepOffline = async () => {
    const offline = await import(`${assets}offline.js`);
    await offline.keepOffline("lessons");
  };

  // JupyterLab gets the rest of the window, so the bar covers nothing.
  const makeRoom = () => {
    document.documentElement.style.setProperty("--bl-bar", `${bar.offsetHeight}px`);
    dispatchEvent(new Event("resize"));
  };

  // JupyterLite hands over its application by setting this name on the window.
  const hideFileListOnPhones = () => {
    /** @param {any} app */
    const set = (app) => {
      Object.defineProperty(window, "jupyterapp", { value: app });
      const collapse = () => {
        if (innerWidth < PHONE_WIDTH && !app.shell.leftCollapsed) app.shell.collapseLeft();
      };
      app.shell.currentChanged.connect(collapse);
      // JupyterLab opens the list as it starts. Once the student acts, the list is left alone.
      app.shell.layoutModified.connect(collapse);
      for (const type of ["pointerdown", "keydown"]) {
        addEventListener(type, () => app.shell.layoutModified.disconnect(collapse), true);
      }
    };
    Object.defineProperty(window, "jupyterapp", { configurable: true, set });
  };

  // JupyterLite removes all of this origin's service workers if it has no record of the active one.
  const recordServiceWorker = () => {
    const worker = navigator.serviceWorker?.controller?.scriptURL;
    if (worker) localStorage.setItem(`${worker}-version`, script.dataset.liteVersion ?? "");
  };

  window.Worker = class extends Worker {
    /** @param {ConstructorParameters<typeof Worker>} parameters */
    constructor(...parameters) {
      super(...parameters);
      this.addEventListener("message", onKernelMessage);
      this.addEventListener("error", showFailedDownload);
    }
  };
  addEventListener(
    "error",
    ({ target, error, filename }) => {
      const isCutShort = error instanceof SyntaxError && /\.js\b/.test(filename);
      if (target instanceof HTMLScriptElement || isCutShort) showFailedDownload();
    },
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => {
    if (/fetch|ChunkLoad|import.*module|NetworkError/i.test(String(reason))) showFailedDownload();
  });
  addEventListener("DOMContentLoaded", () => {
    bar.append(banner);
    document.documentElement.append(bar); // JupyterLite empties the body.
    new ResizeObserver(makeRoom).observe(bar);
    recovered.then(addControls);
    setTimeout(keepOffline, OFFLINE_DELAY_MS);
  });
  showBanner(browserProblem());
  hideFileListOnPhones();
  recordServiceWorker();
}
