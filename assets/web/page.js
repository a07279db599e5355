// @ts-check
// Loads the sandbox, and does for it what only a page can. `src/sandbox/web/browser.rs` is the other side.
"use strict";

/** @typedef {{ name: string, bytes?: Uint8Array, fault?: string }} PageFile */
/** @typedef {{ purpose: number, files: PageFile[] }} Delivery */

/** The purpose of files that are to replace the running scene. */
const TO_OPEN = 0;
/** The page holds each picked file twice while it is read, in at most 4 GB. */
const LARGEST_FILE_MB = 200;
/** The smallest module that names the type `v128`. */
const SIMD_PROBE = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123]);
/** With Ctrl or Cmd these keys are the sandbox's, and all others the browser's. */
const OWN_SHORTCUTS = ["a", "o", "s", "y", "z", "control", "meta", "shift"];

const { version, size } = /** @type {HTMLScriptElement} */ (document.currentScript).dataset;
/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picker = /** @type {HTMLInputElement} */ (element("picker"));
const progress = /** @type {HTMLProgressElement} */ (element("progress"));

/** @type {Delivery[]} */
const deliveries = [];
const state = { purpose: TO_OPEN, hasFilesOver: false, hasStopped: false, hasUnsavedWork: false };

/**
 * Covers the view with the first reason for stopping. Later ones follow from it.
 * @param {string} message
 * @param {string} [detail] If there is one, another try may succeed.
 */
function stop(message, detail) {
  if (state.hasStopped) return;
  state.hasStopped = true;
  state.hasUnsavedWork = false;
  element("message").textContent = message;
  element("detail").textContent = detail ?? "";
  element("detail").hidden = element("reload").hidden = detail === undefined;
  progress.hidden = true;
  element("cover").hidden = false;
}

/** @type {(file: File) => Promise<PageFile>} */
async function read(file) {
  const { name } = file;
  if (file.size > LARGEST_FILE_MB * 1e6) return { name, fault: `A page takes files of up to ${LARGEST_FILE_MB} MB.` };
  try {
    return { name, bytes: new Uint8Array(await file.arrayBuffer()) };
  } catch {
    return { name, fault: "The browser could not read it. If it is a folder, pick the files in it." };
  }
}

/** @type {(purpose: number, files: FileList | null | undefined) => Promise<void>} */
async function deliver(purpose, files) {
  deliveries.push({ purpose, files: await Promise.all(Array.from(files ?? [], read)) });
}

const drapePage = {
  /** The sandbox's state as JSON, if the link has `status`. */
  status: "null",
  query: () => location.search,
  reveal() {
    element("cover").hidden = !state.hasStopped;
    element("view").focus();
  },
  /** @param {string} detail */
  crash(detail) {
    console.error(detail);
    stop("Drape has stopped because of an error.", detail);
  },
  /** @param {number} purpose */
  pick(purpose) {
    state.purpose = purpose;
    // Or the same file could not be picked twice.
    picker.value = "";
    picker.click();
  },
  takeDelivery: () => deliveries.shift(),
  hasFilesOver: () => state.hasFilesOver,
  /** @type {(name: string, text: string) => void} */
  download(name, text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    // The browser may still be asking where to put it.
    setTimeout(() => URL.revokeObjectURL(href), 600_000);
  },
  /** @type {(scene?: string, method?: string) => void} */
  setLink(scene, method) {
    const address = new URL(location.href);
    for (const [key, value] of Object.entries({ scene, method })) {
      if (value) address.searchParams.set(key, value);
      else address.searchParams.delete(key);
    }
    try {
      history.replaceState(null, "", address);
    } catch {
      // A sandboxed frame may not change its address, and the cloth should run all the same.
    }
  },
  /** @param {boolean} mustAsk */
  askBeforeLeaving(mustAsk) {
    state.hasUnsavedWork = mustAsk && !state.hasStopped;
  },
  /** @param {string} json */
  offerStatus(json) {
    drapePage.status = json;
  },
};

function listen() {
  element("reload").addEventListener("click", () => location.reload());
  element("view").addEventListener("webglcontextlost", () => {
    stop("The browser has taken the graphics card away from this page.", "The WebGL context was lost.");
  });
  // Running out of memory is a trap, not a panic.
  addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && drapePage.crash(String(error)));
  addEventListener("beforeunload", (event) => state.hasUnsavedWork && event.preventDefault());
  picker.addEventListener("change", () => deliver(state.purpose, picker.files));
  addEventListener("dragover", (event) => {
    state.hasFilesOver = event.dataTransfer?.types.includes("Files") ?? false;
    event.preventDefault();
  });
  addEventListener("dragleave", () => (state.hasFilesOver = false));
  addEventListener("drop", (event) => {
    state.hasFilesOver = false;
    event.preventDefault();
    deliver(TO_OPEN, event.dataTransfer?.files);
  });
  // The engine swallows every key that reaches the canvas.
  /** @param {KeyboardEvent} event */
  const spareBrowsersKeys = (event) => {
    const isShortcut = (event.ctrlKey || event.metaKey) && !OWN_SHORTCUTS.includes(event.key.toLowerCase());
    if (isShortcut || /^F\d+$/.test(event.key)) event.stopPropagation();
  };
  addEventListener("keydown", spareBrowsersKeys, { capture: true });
}

/**
 * When Chromium imitates a phone it reports the real screen's pixels beside the phone's pixel ratio,
 * and the engine, which believes both, would draw everything too large.
 */
function reconcilePixelSizes() {
  const exact = Object.getOwnPropertyDescriptor(ResizeObserverEntry.prototype, "devicePixelContentBoxSize")?.get;
  if (!exact) return;
  Object.defineProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize", {
    get() {
      const [inlineSize, blockSize] = [this.contentRect.width, this.contentRect.height].map((side) => Math.round(side * devicePixelRatio));
      const reported = exact.call(this);
      return Math.abs(reported[0].inlineSize - inlineSize) <= 1 ? reported : [{ inlineSize, blockSize }];
    },
  });
}

/** @returns {string | undefined} */
function whatIsMissing() {
  if (location.protocol === "file:") {
    return "This page must come from a web server. In its folder, run: python3 -m http.server";
  }
  if (typeof WebAssembly !== "object" || !WebAssembly.validate(SIMD_PROBE)) {
    return "Drape needs WebAssembly with SIMD, which this browser lacks or has switched off. Try a newer browser.";
  }
  if (typeof DecompressionStream !== "function") return "This browser is too old to unpack Drape. Try a newer one.";
  const context = document.createElement("canvas").getContext("webgl2");
  if (!context) {
    return "Drape needs WebGL2, which this browser lacks or has switched off. Turn on graphics acceleration in its settings, or try another browser.";
  }
  context.getExtension("WEBGL_lose_context")?.loseContext();
}

/**
 * The module comes gzipped under a neutral name, so the host need neither compress it nor know its type.
 * @returns {Promise<Response>}
 */
async function fetchModule() {
  const response = await fetch(`drape.data?v=${version}`);
  if (!response.ok || !response.body) throw new Error(`drape.data: the server answered ${response.status}`);
  /** @type {(bytes: number) => string} */
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  let received = 0;
  progress.max = Number(size);
  const counter = new TransformStream({
    transform(chunk, next) {
      progress.value = received += chunk.length;
      const downloading = `Loading ${megabytes(received)} of ${megabytes(progress.max)} MB`;
      if (!state.hasStopped) element("message").textContent = received < progress.max ? downloading : "Starting";
      next.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
}

async function start() {
  const lack = whatIsMissing();
  if (lack) return stop(lack);
  element("message").textContent = "Loading";
  Object.assign(globalThis, { drapePage });
  listen();
  reconcilePixelSizes();
  try {
    const [bindings, module] = await Promise.all([import(`./drape.js?v=${version}`), fetchModule()]);
    await bindings.default({ module_or_path: module });
  } catch (error) {
    stop("Drape could not be loaded.", String(error));
  }
}

start();
