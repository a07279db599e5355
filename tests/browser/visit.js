// @ts-check
// Serves the built page on loopback, and acts on it as a user would: by mouse, keys and touch alone.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs/promises");
const http = require("node:http");
const path = require("node:path");
const { after, before } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { chromium } = require("playwright-core");

/** @typedef {[number, number]} Point */
/** @typedef {Record<string, any>} Status What `src/sandbox/status.rs` describes. */

const SITE = process.env.DRAPE_SITE ?? "";
const SCREENSHOTS = process.env.DRAPE_SCREENSHOTS ?? "";
/** Software rendering on a busy machine is slow. */
const PATIENCE_MS = 180_000;
/** The page is served from a folder, as it is on most hosts. */
const FOLDER = "/some/folder/";

/** The plainest of hosts: it does not compress, tells no lengths, and knows only the types of pages and scripts. */
const host = {
  /** The module stops half way until this is settled. */
  gate: Promise.resolve(),
  server: http.createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://host");
    const name = pathname === FOLDER ? "index.html" : path.basename(pathname);
    const bytes = await fs.readFile(path.join(SITE, name)).catch(() => undefined);
    if (!bytes || !pathname.startsWith(FOLDER)) return response.writeHead(404).end();
    const type = { ".html": "text/html", ".js": "text/javascript" }[path.extname(name)];
    response.writeHead(200, { "Content-Type": type ?? "application/octet-stream" });
    response.write(bytes.subarray(0, bytes.length >> 1));
    if (!type) await host.gate;
    response.end(bytes.subarray(bytes.length >> 1));
  }),
};

/** @type {(flags: string[]) => Promise<import("playwright-core").Browser>} */
const launch = (flags) => chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic", ...flags] });

/** @type {import("playwright-core").Browser} */
let usualBrowser;

before(async () => {
  await new Promise((listening) => host.server.listen(0, "127.0.0.1", () => listening(undefined)));
  usualBrowser = await launch(["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]);
});

after(async () => {
  await usualBrowser.close();
  host.server.closeAllConnections();
  host.server.close();
});

class Visit {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
    /** @type {string[]} */
    this.errors = [];
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.on("console", (line) => {
      // The engine logs its errors as styled text.
      if (line.type() === "error" || line.text().includes("%cERROR")) this.errors.push(line.text());
    });
  }

  /**
   * A tab that lasts as long as the test.
   * @param {import("node:test").TestContext} test
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  static async begin(test, options = {}, browser = usualBrowser) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    test.after(() => context.close());
    return new Visit(await context.newPage());
  }

  /** @param {string} query */
  async go(query) {
    const { port } = /** @type {import("node:net").AddressInfo} */ (host.server.address());
    await this.page.goto(`http://127.0.0.1:${port}${FOLDER}?status&${query}`);
  }

  /** @param {string} query */
  async open(query) {
    await this.go(query);
    return this.ready();
  }

  async ready() {
    await this.until("the first frames", (status) => status.frame > 6);
    await this.page.locator("#cover").waitFor({ state: "hidden" });
    return this.frames(1);
  }

  /** @type {(what: string, holds: (status: Status) => unknown) => Promise<Status>} */
  async until(what, holds) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
      const status = JSON.parse(await this.page.evaluate("globalThis.drapePage?.status ?? 'null'"));
      assert.deepEqual(this.errors, []);
      if (status && holds(status)) return status;
      assert(Date.now() < deadline, `waited in vain for ${what}: ${JSON.stringify(status)}`);
    }
  }

  /** @param {number} count */
  async frames(count) {
    const { frame } = await this.until("a frame", () => true);
    return this.until("more frames", (status) => status.frame >= frame + count);
  }

  /** @type {(widget: string) => Promise<Point>} */
  async placeOf(widget) {
    await this.until(widget, (status) => status.widgets[widget]);
    // A menu or a panel takes a frame to find its size.
    return (await this.frames(2)).widgets[widget];
  }

  /** @param {string} widget */
  async click(widget) {
    await this.press(await this.placeOf(widget));
    return this.release();
  }

  /** @param {Point} place */
  async moveTo(place) {
    await this.page.mouse.move(...place);
    return this.frames(2);
  }

  /** @param {Point} place */
  async press(place) {
    await this.moveTo(place);
    await this.page.mouse.down();
    return this.frames(2);
  }

  async release() {
    await this.page.mouse.up();
    return this.frames(2);
  }

  /** @param {string} widget */
  async tap(widget) {
    await this.page.touchscreen.tap(...(await this.placeOf(widget)));
    return this.frames(3);
  }

  /**
   * Puts fingers down, moves them, and with none lifts them all.
   * @param {"touchStart" | "touchMove" | "touchEnd"} type
   * @param {Point[]} fingers
   */
  async touch(type, ...fingers) {
    this.devTools ??= await this.page.context().newCDPSession(this.page);
    await this.devTools.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map(([x, y], id) => ({ x, y, id })) });
    return this.frames(3);
  }

  /**
   * Answers the picker that `widget` opens.
   * @type {(widget: string, files: string[]) => Promise<void>}
   */
  async pick(widget, files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(widget)]);
    await chooser.setFiles(files);
  }

  /** The scene and the method in the address. */
  link() {
    const { searchParams } = new URL(this.page.url());
    return [searchParams.get("scene"), searchParams.get("method")];
  }

  /** @param {string} name */
  screenshot(name) {
    return this.page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`) });
  }

  /**
   * The red, green and blue of each pixel near `place`.
   * @type {(picture: Buffer, place: Point) => Promise<number[][]>}
   */
  pixelsNear(picture, place) {
    /** @type {(given: [string, Point]) => Promise<number[][]>} */
    const measure = async ([base64, [x, y]]) => {
      const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
      const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(40, 40).getContext("2d"));
      canvas.drawImage(image, 20 - x * devicePixelRatio, 20 - y * devicePixelRatio);
      const { data } = canvas.getImageData(0, 0, 40, 40);
      return Array.from({ length: 1600 }, (_, index) => [...data.subarray(4 * index, 4 * index + 3)]);
    };
    return this.page.evaluate(measure, /** @type {[string, Point]} */ ([picture.toString("base64"), place]));
  }
}

module.exports = { SITE, Visit, host, launch };
