// A studio on a new folder, and a headless browser: Chromium, or Firefox if BROWSER_KIND says so.
// QUESTLAB, CHROMIUM and FIREFOX say where the programs are.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

export const repository = path.resolve(import.meta.dirname, "../../..");
const program =
  process.env.QUESTLAB ?? path.join(repository, "target/debug/questlab");
const TOKEN = "aTokenForTheTests1";

const isFirefox = process.env.BROWSER_KIND === "firefox";

const onPath = (...names) =>
  process.env.PATH.split(path.delimiter)
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .find(fs.existsSync);

export function launch() {
  // This channel drives an ordinary Firefox, and not a build of Playwright's own.
  if (isFirefox)
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    });
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** Fails on a serious fault of accessibility, or if a window of 800 by 600 must scroll sideways. */
async function checkSmallWindow(page, name, shoot) {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 800, height: 600 });
  await shoot(`${name}-small`);
  const overflow = await page.evaluate(() =>
    Math.max(
      ...[...document.querySelectorAll("html, #page")].map(
        (it) => it.scrollWidth - it.clientWidth,
      ),
    ),
  );
  assert.ok(overflow <= 0, `${name} is ${overflow} pixels too wide`);
  // The page is the same in both browsers, and the checker is slow.
  if (!isFirefox) {
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ["violations"] }),
    );
    const serious = violations.filter(({ impact }) =>
      ["serious", "critical"].includes(impact),
    );
    assert.deepEqual(
      serious.map(
        ({ id, nodes }) => `${name}: ${id}: ${nodes[0].html.slice(0, 200)}`,
      ),
      [],
    );
  }
  await page.setViewportSize(size);
}

export class Folder {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "worlds-"));
  path = (name) => path.join(this.root, name);
  read = (name) => fs.readFileSync(this.path(name), "utf8");
  write = (name, text) => fs.writeFileSync(this.path(name), text);
  edit = (name, from, to) =>
    this.write(name, this.read(name).replace(from, to));
  run = (...words) =>
    execFileSync(program, words, {
      cwd: this.root,
      encoding: "utf8",
      stdio: "pipe",
    });
  json = (...words) => JSON.parse(this.run(...words, "--json"));
  remove = () => fs.rmSync(this.root, { recursive: true });
}

export async function startStudio(folder, port = 0) {
  const server = spawn(
    program,
    ["studio", folder.root, "--no-open", "--port", port, "--token", TOKEN],
    { stdio: ["ignore", "pipe", "ignore"] },
  );
  const address = String(await once(server.stdout, "data")).trim();
  const exit = once(server, "exit");
  return {
    address,
    port: new URL(address).port,
    stop: () => (server.kill(), exit),
  };
}

/** A laptop's window. `faults` gathers errors in the console, and requests to anywhere but `origin`. */
export async function openPage(browser, origin, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1366, height: 768 },
    ...options,
  });
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  const faults = [];
  page.on(
    "console",
    (message) => message.type() === "error" && faults.push(message.text()),
  );
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) =>
      request.url().startsWith(origin) ||
      request.url().startsWith("data:") ||
      faults.push(request.url()),
  );
  const sees = (words, where = "body") =>
    page.locator(where).filter({ hasText: words }).first().waitFor();
  const press = (name) =>
    page.getByRole("button", { name, exact: true }).first().click();
  // With SCREENSHOTS set to a folder, the tests leave a picture of each view there.
  const picture = (name) =>
    process.env.SCREENSHOTS &&
    page.screenshot({
      path: path.join(process.env.SCREENSHOTS, `${name}.png`),
      // Hiding it takes a style that the page's policy forbids.
      caret: "initial",
    });
  const shoot = async (name) => {
    await picture(name);
    await checkSmallWindow(page, name, picture);
  };
  const settled = () => page.locator("main[aria-busy=false]").waitFor();
  const focused = () =>
    page.evaluate(
      () => document.activeElement.id || document.activeElement.textContent,
    );
  return { page, faults, sees, press, shoot, picture, settled, focused };
}

let shared;

/** One browser serves all tests of a file, each in a profile of its own. */
export function sharedBrowser() {
  shared ??= launch();
  return shared;
}
export const closeBrowserAtEnd = () =>
  after(async () => (await shared)?.close());

/** The body of a test that has a studio of its own, and fails on any fault. */
export const inStudio = (work) => async () => {
  const folder = new Folder();
  const [studio, browser] = await Promise.all([
    startStudio(folder),
    sharedBrowser(),
  ]);
  const tools = await openPage(browser, studio.address);
  try {
    const open = async (place) => {
      const hash = `#${encodeURIComponent(JSON.stringify(place))}`;
      // In Firefox, `goto` may wait for a load that a new fragment does not cause.
      if (tools.page.url().startsWith(studio.address))
        await tools.page.evaluate((to) => window.location.assign(to), hash);
      else await tools.page.goto(studio.address + hash);
    };
    await work({ ...tools, folder, studio, open }).catch(async (error) => {
      await tools.picture(`failure-${path.basename(folder.root)}`);
      throw new Error(`${error.stack}\n${tools.faults.join("\n")}`);
    });
    assert.deepEqual(tools.faults, []);
  } finally {
    await tools.page.close();
    await studio.stop();
    folder.remove();
  }
};
