import assert from "node:assert/strict";
import { test } from "node:test";
import { inStudio } from "./support.js";

const CORRIDOR =
  "xxxxxxxxxxxx\nx..........x\nx.p..m...0.x\nx..........x\nxxxxxxxxxxxx\n";
const GAP = `${"--------------------\n".repeat(6)}-P------------------\nXXXXXXXX--XXXXXXXXXX\n`;

test(
  "the Zelda-like game is won by keyboard, and the saved trace replays",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.write("corridor.txt", CORRIDOR);
    await open({ view: "game", game: "zelda", level: "corridor.txt" });
    await page.locator("#screen").focus();
    await page.keyboard.down("ArrowRight");
    await sees("Won!", "#status");
    await page.keyboard.up("ArrowRight");
    await press("Save this play");
    await sees("Saved as my-play.");
    assert.match(folder.run("traces", "replay", "my-play"), /1 of 1/);

    await sees("my-play", "nav");
    await open({
      view: "game",
      game: "zelda",
      level: "corridor.txt",
      mode: "watch",
    });
    await page.locator("#Watch").selectOption("study:my-play");
    await sees("Won!", "#status");
  }),
);

test(
  "falls in the platformer are saved as a log that is read",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.write("gap.txt", GAP);
    await open({ view: "game", game: "platformer", level: "gap.txt" });
    await page.locator("#screen").focus();
    await page.keyboard.down("ArrowRight");
    await sees(/deaths [2-9]/, "#status");
    await page.keyboard.up("ArrowRight");
    await press("Save this play");
    await sees("Saved as my-play.");
    assert.match(folder.read("my-play/log.csv"), /,gap-\d,[1-9]\d*,/);
    assert.match(folder.run("affect", "replay", "my-play/log.csv"), /gap/);
  }),
);

for (const [game, level] of [
  ["zelda", "crypt"],
  ["platformer", "quarry"],
]) {
  test(
    `a persona wins ${level}`,
    inStudio(async ({ page, open, sees, shoot }) => {
      await open({ view: "game", game, level });
      await sees(" s ·", "#status");
      await shoot(`${game}-play`);
      await page.getByRole("link", { name: "Watch" }).click();
      await page.locator("#tick").press("PageUp");
      await shoot(`${game}-watch`);
      await page.locator("#tick").press("End");
      await sees("Won!", "#status");
      await page.getByRole("link", { name: "Paint" }).click();
      await sees("It can be won.", "#verdict");
      await shoot(`${game}-paint`);
    }),
  );
}

test(
  "an agent is watched",
  inStudio(async ({ page, open, sees }) => {
    await open({
      view: "game",
      game: "zelda",
      level: "meadow",
      mode: "watch",
      source: "agents:",
    });
    await sees(/[1-9]\.\d s/, "#status");
    assert.ok((await page.locator("#Who option").count()) > 10);
  }),
);

test(
  "each stroke of paint gets a verdict, and saving asks before it replaces",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.write("gap.txt", GAP);
    await open({
      view: "game",
      game: "platformer",
      level: "gap.txt",
      mode: "paint",
    });
    await sees("gap", "#verdict li");
    await press("air");
    const { x, y } = await page.locator("#easel").boundingBox();
    await page.mouse.move(x + 24 * 4.5, y + 24 * 7.5);
    await page.mouse.down();
    await page.mouse.move(x + 24 * 17.5, y + 24 * 7.5, { steps: 26 });
    await page.mouse.up();
    await sees("It cannot be won", "#verdict");
    await press("Save the level");
    await sees("exists already");
    assert.equal(folder.read("gap.txt"), GAP);
    await press("Replace");
    await sees("Saved as gap.txt.");
    assert.match(folder.read("gap.txt"), /^XXXX-{14}XX$/m);
  }),
);
