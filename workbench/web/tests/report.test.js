import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Folder, launch, openPage } from "./support.js";

const folder = new Folder();
const address = pathToFileURL(folder.path("runs/aar/report.html")).href;
let browser;

before(async () => {
  folder.run("run", "aar");
  browser = await launch();
});
after(async () => {
  await browser.close();
  folder.remove();
});

test("a world in a table opens its map and replays", async () => {
  const { page, faults, sees, press, shoot } = await openPage(browser, address);
  await page.goto(address);
  const world = page.locator("td a").first();
  await world.scrollIntoViewIfNeeded();
  await world.click();
  await sees(await world.textContent(), "dialog h3");
  await page.reload();
  await page.locator("#timeline").press("Home");
  await press("A step on");
  await sees("1 of", "dialog .counter");
  await shoot("report-world");
  assert.deepEqual(faults, []);
});

test("tables sort by number, and fit the page", async () => {
  const { page } = await openPage(browser, address);
  await page.goto(address);
  const table = page.locator("table", { has: page.locator("td a") }).first();
  const values = async () =>
    (await table.locator("td:first-child").allTextContents()).map(parseFloat);
  const rising = (await values()).sort((a, b) => a - b);
  assert.ok(rising[0] < rising.at(-1));
  await table.locator("th button").first().click();
  assert.deepEqual(await values(), rising);
  await table.locator("th button").first().click();
  assert.deepEqual(await values(), rising.reverse());
  assert.ok(
    await page
      .locator("table")
      .evaluateAll((all) =>
        all.every((one) => one.getBoundingClientRect().right <= innerWidth),
      ),
  );
});

test("it reads with scripts off, and each figure is also a file", async () => {
  const { page, sees } = await openPage(browser, address, {
    javaScriptEnabled: false,
  });
  await page.goto(address);
  await sees("evolved", "td");
  const files = fs
    .readdirSync(folder.path("runs/aar"), { recursive: true })
    .filter((name) => name.endsWith(".svg"));
  const report = folder.read("runs/aar/report.html");
  const shown = files.filter((file) =>
    report.includes(folder.read(`runs/aar/${file}`)),
  );
  assert.ok(shown.length > 0);
  assert.equal(shown.length, await page.locator("figure > svg").count());
  for (const file of shown) {
    await page.goto(pathToFileURL(folder.path(`runs/aar/${file}`)).href);
    assert.equal(await page.locator("parsererror").count(), 0);
    assert.ok((await page.locator("svg text").count()) > 0);
  }
});

test("users' text stays text", async () => {
  const markup = "</script><img src=x onerror=alert(1)>";
  folder.run("new", "space", "village");
  folder.edit("village/personas.toml", "Hurried", `"${markup}"`);
  folder.run("run", "study", "--set", "space=village", "--out", "marked");
  const marked = pathToFileURL(folder.path("marked/report.html")).href;
  const { page, faults, sees } = await openPage(browser, marked);
  await page.goto(marked);
  await page.locator("td a").first().click();
  await sees(markup, "dialog .chooser");
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(faults, []);
});

for (const [kind, answer, ...settings] of [
  ["aar", /supports the hypothesis/],
  ["planners", /wins|no clear winner/, "time_limit=0.1s"],
  ["frustration", /The worst part of/, "generations=2", "generated=2"],
  ["save-family", /the story ends/],
  ["agreement", /agree least/, "replicates=1"],
]) {
  test(`the first screen of ${kind} has the question, the answer and a figure`, async () => {
    if (kind !== "aar")
      folder.run("run", kind, ...settings.flatMap((one) => ["--set", one]));
    const own = pathToFileURL(folder.path(`runs/${kind}/report.html`)).href;
    const { page, faults, shoot } = await openPage(browser, own);
    await page.goto(own);
    assert.match(await page.locator(".finding").textContent(), answer);
    assert.ok((await page.locator(".question").textContent()).length > 30);
    const lead = await page.locator(".lead").boundingBox();
    assert.ok(lead.y + lead.height <= 768, `${lead.y + lead.height}`);
    const figures = await page.locator("figure > svg").evaluateAll((all) =>
      all.map((svg) => ({
        text: new XMLSerializer().serializeToString(svg),
        height: svg.parentElement.clientHeight,
        smallest: Math.min(
          ...[...svg.querySelectorAll("text")].map(
            (it) =>
              parseFloat(getComputedStyle(it).fontSize) *
              Math.hypot(it.getScreenCTM().a, it.getScreenCTM().b),
          ),
        ),
      })),
    );
    assert.equal(new Set(figures.map(({ text }) => text)).size, figures.length);
    assert.deepEqual(
      figures
        .filter(({ height, smallest }) => height > 768 || smallest < 11)
        .map(({ smallest }) => smallest),
      [],
    );
    assert.equal(await page.locator(".sequence button").count(), 0);
    assert.equal(
      (await page.locator("dt", { hasText: "AAR" }).count()) > 0,
      ["aar", "agreement"].includes(kind),
    );
    await shoot(`report-${kind}`);
    assert.deepEqual(faults, []);
    await page.close();
  });
}
