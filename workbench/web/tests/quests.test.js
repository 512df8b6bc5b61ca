import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { inStudio, repository } from "./support.js";

test(
  "scores and mishaps make the manager plan again",
  inStudio(async ({ page, open, sees, press, shoot }) => {
    await open({ view: "quests", library: "zombie" });
    await sees("plans for", ".log");
    assert.ok((await page.locator(".tree li").count()) > 1);
    await page.locator(".score input").first().press("End");
    await sees("plans again", ".log .cause");
    const mishaps = page
      .locator("section", { hasText: "Mishaps" })
      .last()
      .getByRole("button");
    for (let entries = 2; (await mishaps.count()) === 0; entries++) {
      await press("Take it");
      await page.locator(".log li").nth(entries).waitFor();
    }
    const action = await mishaps.first().getAttribute("title");
    await mishaps.first().click();
    await sees(action, ".log li:first-child");
    await shoot("quests");
    const log = await page.locator(".log").textContent();
    await page.reload();
    assert.equal(await page.locator(".log").textContent(), log);
  }),
);

test(
  "a story that the checker found is replayed to its dead end",
  inStudio(async ({ folder, open, sees, press, shoot }) => {
    fs.cpSync(
      `${repository}/tests/quest-libraries/player-wastes-coin`,
      folder.path("toll"),
      { recursive: true },
    );
    await open({ view: "quests", library: "toll" });
    await press("Look for dead ends");
    await press("Replay");
    await sees("A dead end", "h2");
    await shoot("dead-end");
  }),
);
