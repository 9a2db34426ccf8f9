// Finds out which of this browser's tabs of the app are alive. The server cannot tell a tab that has
// crashed from one that has only lost its connection, but another tab can ask.

/* exported answerRollCalls, callRoll */

const ROLL_CALL = "backprop-lab:roll-call";
// A browser may freeze a hidden tab, which then cannot answer. A hidden tab therefore leaves a note
// in localStorage, under this prefix.
const NOTE = "backprop-lab:hidden-tab:";
const ANSWER_WAIT_MS = 1000;

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // The storage may be full or forbidden. Tabs that are awake still answer.
  }
}

/** @param {() => string | undefined} getKernelId */
function answerRollCalls(getKernelId) {
  const channel = new BroadcastChannel(ROLL_CALL);
  channel.onmessage = ({ data }) => {
    if (data.calling) channel.postMessage({ present: getKernelId() });
  };

  let gone = false;
  function updateNote() {
    const kernelId = getKernelId();
    if (!kernelId) return;
    withStorage((storage) => {
      if (document.hidden && !gone) {
        storage.setItem(NOTE + kernelId, "");
      } else {
        storage.removeItem(NOTE + kernelId);
      }
    });
  }
  document.addEventListener("DOMContentLoaded", updateNote);
  document.addEventListener("visibilitychange", updateNote);
  addEventListener("pagehide", () => {
    gone = true;
    updateNote();
  });
}

// Resolves to the kernel ids of the tabs that are alive.
async function callRoll() {
  /** @type {Set<string>} */
  const present = new Set();
  const channel = new BroadcastChannel(ROLL_CALL);
  channel.onmessage = ({ data }) => {
    if (data.present) present.add(data.present);
  };
  channel.postMessage({ calling: true });
  await new Promise((resolve) => setTimeout(resolve, ANSWER_WAIT_MS));
  channel.close();
  withStorage((storage) => {
    for (const key of Object.keys(storage)) {
      if (key.startsWith(NOTE)) present.add(key.slice(NOTE.length));
    }
  });
  return [...present];
}
