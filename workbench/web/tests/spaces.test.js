import assert from "node:assert/strict";
import { test } from "node:test";
import { closeBrowserAtEnd, inStudio } from "./support.js";

closeBrowserAtEnd();

const TEMPLE = { view: "space", space: "temple" };

test(
  "a gene changes the routes, and the world is saved as files",
  inStudio(async ({ page, folder, open, sees, press, shoot }) => {
    await open(TEMPLE);
    await sees("Agreement: ");
    const routes = () =>
      page
        .locator(".route")
        .evaluateAll((all) => all.map((route) => route.getAttribute("d")));
    const before = await routes();
    const box = page.locator("#genes input[type=checkbox]").first();
    const gene = (await box.getAttribute("id")).replace("gene-", "");
    await box.press("Space");
    await sees("temple: !", "h1");
    await sees("Agreement: ");
    assert.notDeepEqual(await routes(), before);
    await page.reload();
    assert.ok(await box.isChecked());
    await sees("Agreement: ");
    await shoot("space");

    await press("Save");
    await sees("Saved as saved-world.");
    folder.run("compose", "temple", gene, "--out", "composed");
    assert.equal(
      folder.read("saved-world/problem.pddl"),
      folder.read("composed/problem.pddl"),
    );
    await page.reload();
    await press("Save");
    await sees("personas.toml` exist already");
  }),
);

test(
  "counts and places are set",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.run("new", "space", "village");
    await open({ view: "space", space: "village", genome: "coin@forest" });
    const count = page.locator('[id="count-coin@forest"]');
    await count.fill("2");
    await count.press("Enter");
    await sees("coin@forest*2", "h1");
    await shoot("counts");
  }),
);

test(
  "an evolution is watched and stopped, and one of its worlds is opened",
  inStudio(async ({ page, open, sees, press, shoot }) => {
    await open(TEMPLE);
    await press("Start");
    await sees(/Generation ([3-9]|\d\d)/, "#generation");
    await press("Stop");
    await sees("Go on", "#evolve");
    const best = page.locator("#evolved-worlds a").first();
    const genome = await best.textContent();
    await shoot("evolution");
    await best.click();
    await sees(`temple: ${genome}`, "h1");
  }),
);

test(
  "quick ticks all count",
  inStudio(async ({ page, open, sees, settled }) => {
    await open(TEMPLE);
    await sees("Agreement: ");
    await page
      .locator("#genes input[type=checkbox]")
      .evaluateAll((boxes) => boxes.slice(0, 4).forEach((box) => box.click()));
    await sees(/temple: [^(]{4}/, "h1");
    await settled();
    assert.equal(await page.locator("#genes input:checked").count(), 4);
  }),
);

test(
  "an evolution goes on after a reload, and a slow click on one of its worlds counts",
  inStudio(async ({ page, open, sees, press }) => {
    await open(TEMPLE);
    await press("Start");
    await sees(/Generation ([2-9]|\d\d)/, "#generation");
    const generation = async () =>
      Number(/\d+/.exec(await page.locator("#generation").textContent()));
    const before = await generation();
    await page.reload();
    await sees("Stop", "#evolve");
    assert.ok((await generation()) >= before);
    await page.locator("#evolved-worlds").hover();
    const best = page.locator("#evolved-worlds a").first();
    await best.hover();
    const genome = await best.textContent();
    await page.mouse.down();
    const pressedAt = await generation();
    while ((await generation()) === pressedAt) await page.waitForTimeout(50);
    await page.mouse.up();
    await sees(`temple: ${genome}`, "h1");
  }),
);
