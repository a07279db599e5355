// @ts-check
// The web page, as its users meet it. `run` starts these.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs/promises");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");

const { SITE, Visit, host, launch } = require("./visit.js");

/** @typedef {import("./visit.js").Point} Point */

const SHEET = {
  "sheet.obj": "mtllib maps/sheet.mtl\nusemtl green\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 2 1 0\nf 1 2 3 4\nf 2 5 6 3\n",
  "sheet.mtl": "newmtl green\nKd 0.1 0.7 0.1\n",
};

/** @type {(place: Point, x: number, y: number) => Point} */
const beside = (place, x, y) => [place[0] + x, place[1] + y];
/** @type {(a: number[], b: number[]) => number} */
const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
/**
 * Cloth is strongly coloured, and the stage is not.
 * @type {(pixels: number[][]) => boolean}
 */
const showsCloth = (pixels) => pixels.filter((rgb) => Math.max(...rgb) - Math.min(...rgb) > 30).length > 0.3 * pixels.length;

/** @type {(t: import("node:test").TestContext, files: Record<string, string>) => Promise<string[]>} */
async function written(t, files) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "drape-"));
  t.after(() => fs.rm(folder, { recursive: true }));
  await Promise.all(Object.entries(files).map(([name, text]) => fs.writeFile(path.join(folder, name), text)));
  return Object.keys(files).map((name) => path.join(folder, name));
}

/**
 * Starts to reload, and stays if the browser asks.
 * @param {Visit} visit
 */
async function asksBeforeLeaving(visit) {
  await visit.frames(6);
  const outcome = Promise.any([visit.page.waitForEvent("dialog"), visit.page.waitForEvent("load").then(() => undefined)]);
  await visit.page.evaluate("setTimeout(() => location.reload())");
  const question = await outcome;
  await question?.dismiss();
  return question !== undefined;
}

test("the whole download is under 12 MB", async () => {
  const files = await Promise.all((await fs.readdir(SITE)).map((name) => fs.stat(path.join(SITE, name))));
  const total = files.reduce((sum, file) => sum + file.size, 0);
  assert(total < 12e6, `${total} bytes`);
});

test("it loads with progress, blows up when explicit, and is dragged and cut", async (t) => {
  const visit = await Visit.begin(t);
  let letThrough = () => {};
  host.gate = new Promise((resolve) => (letThrough = resolve));
  t.after(() => letThrough());
  await visit.go("");
  await visit.page.waitForFunction("Math.abs(document.querySelector('progress').position - 0.5) < 0.01");
  assert.match(await visit.page.innerText("#message"), /^Loading [\d.]+ of [\d.]+ MB$/);
  await visit.screenshot("loading");
  letThrough();

  const first = await visit.ready();
  assert.equal(first.scene, "curtain");
  assert(showsCloth(await visit.pixelsNear(await visit.screenshot("first-view"), first.cloths[0].centre.screen)));

  await visit.click("Explicit");
  await visit.until("the blow-up", (status) => status.cloths[0].blown_up);
  assert.deepEqual(visit.link(), ["curtain", "explicit-euler"]);
  await visit.placeOf("Back to implicit");
  await visit.screenshot("blown-up");
  await visit.click("Implicit");
  const calm = await visit.until("recovery", ({ cloths: [cloth] }) => !cloth.blown_up && cloth.max_stretch < 0.2);
  assert.deepEqual(visit.link(), ["curtain", calm.cloths[0].integrator]);

  const centre = calm.cloths[0].centre.screen;
  const held = await visit.press(centre);
  const target = beside(centre, 90, -40);
  await visit.moveTo(target);
  const pulled = await visit.until("the cloth to follow", (status) => distance(status.cloths[0].last_hovered.screen, target) < 40);
  assert(distance(pulled.eye, held.eye) < 1e-3, "the camera stays");
  await visit.screenshot("dragged");
  assert.equal((await visit.release()).hand, null);

  assert.equal((await visit.click("Cut")).tool, "Cut");
  await visit.press(beside(centre, -120, 30));
  await visit.moveTo(beside(centre, 120, 30));
  await visit.release();
  const cut = await visit.until("new particles along the cut", (status) => status.cloths[0].particles > first.cloths[0].particles);
  await visit.until("the cut to open", (status) => status.time > cut.time + 0.4);
  await visit.screenshot("cut");
  await visit.page.keyboard.press("r");
  await visit.until("a reset by key", (status) => status.cloths[0].particles === first.cloths[0].particles);
});

test("a link names the scene and the method, and the lab opens", async (t) => {
  const visit = await Visit.begin(t);
  const spring = await visit.open("scene=spring&method=bdf2");
  assert.deepEqual([spring.scene, spring.notices], ["spring", []]);
  assert.equal(spring.cloths[0].integrator, "bdf2");
  await visit.click("Stability");
  await visit.screenshot("spring-stability");
  await visit.click("Scene");
  await visit.click("flag");
  const flag = await visit.until("the flag", (status) => status.scene === "flag");
  assert.deepEqual(visit.link(), ["flag", flag.cloths[0].integrator]);
  await visit.click("Inside the solve");
  await visit.screenshot("flag-inside");

  const wrong = await visit.open("scene=sprung&method=verlett");
  assert.equal(wrong.scene, "curtain");
  assert.match(wrong.notices.join(), /`spring`[^]*`verlet`/);
  await visit.screenshot("wrong-link");
});

test("picked and dropped files open, and a saved scene opens the same", async (t) => {
  const visit = await Visit.begin(t);
  const [mesh, material, broken] = await written(t, { ...SHEET, "broken.toml": "[[cloth]]\nmesh = 'absent.obj'\n" });
  await visit.open("scene=empty");
  await visit.pick("Open", [broken]);
  await visit.until("an error", (status) => /absent\.obj.*not picked/.test(status.notices.join()));
  await visit.pick("Open", [material, mesh]);
  await visit.until("the mesh", (status) => status.scene === "sheet.obj");
  const opened = await visit.frames(3);
  assert.deepEqual([opened.cloths[0].particles, visit.link()], [6, [null, null]]);
  const pixels = await visit.pixelsNear(await visit.screenshot("picked"), opened.cloths[0].centre.screen);
  assert(pixels.every(([red, green, blue]) => green > Math.max(red, blue) + 30), "it has its material's green");

  await visit.click("Method");
  await visit.click("Baraff-Witkin");
  assert.equal(await asksBeforeLeaving(visit), true);
  const [download] = await Promise.all([visit.page.waitForEvent("download"), visit.click("Save")]);
  assert.equal(download.suggestedFilename(), "sheet.toml");
  const saved = path.join(path.dirname(mesh), "sheet.toml");
  await download.saveAs(saved);
  const text = await fs.readFile(saved, "utf8");
  assert.match(text, /integrator = "baraff-witkin"[^]*mesh = "sheet\.obj"/);
  assert.equal(await asksBeforeLeaving(visit), false);

  await visit.ready();
  const devTools = await visit.page.context().newCDPSession(visit.page);
  const data = { items: [], files: [mesh, saved, material], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await devTools.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
    await visit.frames(2);
    if (type === "dragOver") await visit.screenshot("files-over");
  }
  await visit.until("the saved scene", (status) => status.scene === "sheet.toml");
  const withoutCamera = (/** @type {string} */ scene) => scene.replace(/\[camera\][^]*?\n\n/, "");
  assert.equal(withoutCamera((await visit.frames(2)).scene_text), withoutCamera(text));

  const { colliders } = await visit.click("Objects");
  await visit.pick("Mesh file", [mesh]);
  await visit.until("a collider", (status) => status.colliders.length === colliders.length + 1);
  assert.equal(await asksBeforeLeaving(visit), true);
});

test("on a phone the panel folds, one finger drags and orbits, and two zoom", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
  const visit = await Visit.begin(t, phone);
  const first = await visit.open("");
  assert(first.widgets.Controls && !first.widgets.Explicit);
  assert.deepEqual(await visit.page.evaluate("[view.width, view.height]"), [720, 1480]);
  assert(first.cloths[0].first_vertex.screen[0] > 0, "the curtain's corner is in the view");
  await visit.screenshot("phone");

  const centre = first.cloths[0].centre.screen;
  await visit.touch("touchStart", centre);
  await visit.until("a hold", (status) => status.hand);
  const target = beside(centre, 50, -30);
  await visit.touch("touchMove", target);
  await visit.until("the cloth to follow", (status) => distance(status.cloths[0].last_hovered.screen, target) < 25);
  const dragged = await visit.touch("touchEnd");
  assert(dragged.hand === null && distance(dragged.eye, first.eye) < 1e-3);

  const range = (/** @type {Record<string, any>} */ status) => distance(status.eye, first.cloths[0].centre.world);
  await visit.touch("touchStart", beside(centre, -60, 0), beside(centre, 60, 0));
  assert.equal((await visit.touch("touchMove", beside(centre, -30, 0), beside(centre, 30, 0))).hand, null);
  await visit.touch("touchEnd");
  const far = await visit.until("twice the distance", (status) => Math.abs(range(status) / range(first) - 2) < 0.1);

  await visit.touch("touchStart", [340, 130]);
  await visit.touch("touchMove", [300, 130]);
  await visit.touch("touchEnd");
  await visit.until("an orbit", (status) => distance(status.eye, far.eye) > 0.4 * range(far));

  await visit.tap("Controls");
  // A tap that counted twice would pause and go on again.
  assert.equal((await visit.tap("Pause")).paused, true);
  await visit.screenshot("phone-controls");
  await visit.tap("Pause");
  await visit.tap("Explicit");
  await visit.until("the blow-up", (status) => status.cloths[0].blown_up);
  assert(!(await visit.tap("Plots")).widgets.Explicit);
  await visit.placeOf("Back to implicit");
  await visit.screenshot("phone-lab");
});

test("it follows the window's size and pixel ratio, with a graphics card's antialiasing", async (t) => {
  const visit = await Visit.begin(t, { viewport: { width: 900, height: 500 } });
  // The sandbox spares a software renderer, which it knows by name.
  await visit.page.addInitScript(() => {
    const { getParameter } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getParameter = function (name) {
      const value = getParameter.call(this, name);
      return typeof value === "string" ? value.replaceAll(/swiftshader/gi, "card") : value;
    };
  });
  await visit.open("");
  const devTools = await visit.page.context().newCDPSession(visit.page);
  // The second is wider than the 2048 pixels that WebGL2 promises.
  for (const [width, height, ratio] of [[700, 600, 1], [1100, 400, 2]]) {
    await devTools.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: ratio, mobile: false });
    await visit.page.waitForFunction(`view.width === ${width * ratio} && view.height === ${height * ratio}`);
    const centre = (await visit.frames(4)).cloths[0].centre.screen;
    assert(Math.abs(centre[0] - (300 + width) / 2) < 40, `${centre} is in the middle of the view`);
    const picture = Buffer.from((await devTools.send("Page.captureScreenshot")).data, "base64");
    await fs.writeFile(path.join(process.env.DRAPE_SCREENSHOTS ?? "", `resized-${width}.png`), picture);
    assert(showsCloth(await visit.pixelsNear(picture, centre)));
  }
  assert.equal((await visit.click("Pause")).paused, true);
});

test("it says what is wrong with no WebGL2, no SIMD, no module, a lost context or a panic", async (t) => {
  /** @type {(visit: Visit, words: RegExp) => Promise<void>} */
  const says = (visit, words) => visit.page.locator("#cover").getByText(words).waitFor();

  const browser = await launch(["--disable-3d-apis"]);
  const blind = await Visit.begin(t, {}, browser);
  t.after(() => browser.close());
  await blind.go("");
  await says(blind, /needs WebGL2/);
  await blind.screenshot("no-webgl");

  const old = await Visit.begin(t);
  await old.page.addInitScript("WebAssembly.validate = () => false");
  await old.go("");
  await says(old, /needs WebAssembly with SIMD/);

  const visit = await Visit.begin(t, { viewport: { width: 700, height: 400 } });
  await visit.page.route("**/drape.data*", (route) => route.fulfill({ status: 404 }), { times: 1 });
  await visit.go("scene=empty");
  await says(visit, /the server answered 404/);
  visit.errors.length = 0;
  await visit.page.click("#reload");
  await visit.ready();
  await visit.page.evaluate("view.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()");
  await says(visit, /context was lost/);

  // The engine panics if the canvas will not give it a context.
  await visit.page.addInitScript("addEventListener('DOMContentLoaded', () => view.getContext('2d'))");
  await visit.page.click("#reload");
  await says(visit, /panicked at/);
  await visit.screenshot("panic");
});
