// A studio on a new folder, and a headless Chromium. QUESTLAB and CHROMIUM say where the programs are.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";

export const repository = path.resolve(import.meta.dirname, "../../..");
const program =
  process.env.QUESTLAB ?? path.join(repository, "target/debug/questlab");
const TOKEN = "aTokenForTheTests1";

export function launch() {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) =>
    path.join(folder, "chromium"),
  );
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(fs.existsSync),
    args: ["--disable-gpu", "--disable-quic"],
  });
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
  const shoot = (name) =>
    process.env.SCREENSHOTS &&
    page.screenshot({
      path: path.join(process.env.SCREENSHOTS, `${name}.png`),
    });
  return { page, faults, sees, press, shoot };
}

/** The body of a test that has a studio of its own, and fails on any fault. */
export const inStudio = (work) => async () => {
  const folder = new Folder();
  const [studio, browser] = await Promise.all([startStudio(folder), launch()]);
  try {
    const tools = await openPage(browser, studio.address);
    const open = (place) =>
      tools.page.goto(
        `${studio.address}#${encodeURIComponent(JSON.stringify(place))}`,
      );
    await work({ ...tools, folder, studio, open }).catch(async (error) => {
      await tools.shoot(`failure-${path.basename(folder.root)}`);
      throw new Error(`${error.stack}\n${tools.faults.join("\n")}`);
    });
    assert.deepEqual(tools.faults, []);
  } finally {
    await Promise.all([browser.close(), studio.stop()]);
    folder.remove();
  }
};
