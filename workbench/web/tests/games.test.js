import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { closeBrowserAtEnd, inStudio } from "./support.js";

closeBrowserAtEnd();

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
    await page.locator("#save-level").fill("wide");
    await press("Save the level");
    await sees("Your paint is saved as wide.txt.");
    await page.locator("#save-level").fill("gap");
    await press("Save the level");
    await sees("exists already");
    assert.equal(folder.read("gap.txt"), GAP);
    await press("Replace");
    await sees("Saved as gap.txt.");
    assert.match(folder.read("gap.txt"), /^XXXX-{14}XX$/m);
  }),
);

const PAINT = {
  view: "game",
  game: "zelda",
  level: "corridor.txt",
  mode: "paint",
};

/** Paints along a row, or one tile. */
async function stroke(page, [column, line], last = column) {
  const { x, y } = await page.locator("#easel").boundingBox();
  await page.mouse.move(x + 20 * (column + 0.5), y + 20 * (line + 0.5));
  await page.mouse.down();
  await page.mouse.move(x + 20 * (last + 0.5), y + 20 * (line + 0.5), {
    steps: 2 * (last - column) + 1,
  });
  await page.mouse.up();
}

test(
  "paint and its undoing outlive a reload, other views, and a change of the file",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.write("corridor.txt", CORRIDOR);
    await open(PAINT);
    await press("coin");
    await stroke(page, [7, 1]);
    await stroke(page, [8, 3]);
    await page.reload();
    await page.getByRole("link", { name: "Play" }).click();
    await sees("as you painted it");
    await page.getByRole("link", { name: "crypt" }).click();
    await sees("crypt", "h1");
    await page.goBack();
    await page.getByRole("link", { name: "Paint" }).click();
    folder.write("corridor.txt", CORRIDOR.replace("m", "r"));
    await sees("The file has changed since you painted");
    await press("Undo");
    // The start passes over the coin, and gives it back.
    await press("start");
    await stroke(page, [3, 2], 6);
    await page.locator("#save-level").fill(" ");
    await press("Save the level");
    await sees("give a name");
    await page.locator("#save-level").fill("mine");
    await press("Save the level");
    await sees("mine.txt", "nav");
    assert.deepEqual(folder.read("mine.txt").split("\n").slice(1, 4), [
      "x......m...x",
      "x....mp..0.x",
      "x..........x",
    ]);
    await press("Save the level");
    await sees("`mine.txt` exists already");
  }),
);

/** Changes another file, and waits until the page has had the time to show the level anew. */
async function changeFolder(page, folder) {
  const reread = page.waitForResponse(/api\/level$/);
  folder.write(`other-${fs.readdirSync(folder.root).length}.txt`, CORRIDOR);
  await reread;
  await page.waitForTimeout(200);
}

test(
  "a stroke, a click and a press of Space count, though the folder changes before their release",
  inStudio(async ({ page, folder, open, sees, press, settled }) => {
    folder.write("corridor.txt", CORRIDOR);
    await open(PAINT);
    await press("coin");
    const { x, y } = await page.locator("#easel").boundingBox();
    await page.mouse.move(x + 30, y + 30);
    await page.mouse.down();
    await changeFolder(page, folder);
    await page.mouse.move(x + 50, y + 30);
    await page.mouse.up();
    await sees("other-1.txt", "nav");
    await settled();

    await page.locator("#save-level").fill("mine");
    await page.locator("#do-save-level").focus();
    await page.keyboard.down("Space");
    await changeFolder(page, folder);
    await page.keyboard.up("Space");
    await sees("mine.txt", "nav");
    assert.equal(folder.read("mine.txt").split("\n")[1], "xmm........x");

    for (const [name, shown] of [
      ["Play", "as you painted it"],
      ["crypt", "crypt"],
    ]) {
      await page.getByRole("link", { name }).hover();
      await page.mouse.down();
      await changeFolder(page, folder);
      await page.mouse.up();
      await sees(shown, "main");
    }
  }),
);

test(
  "a question, a slow save and the caret outlive a change in the folder",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.write("corridor.txt", CORRIDOR);
    await open(PAINT);
    await press("coin");
    await stroke(page, [1, 1]);
    await press("Save the level");
    await sees("exists already");
    await page.locator("#save-level").press("Home");
    await page.keyboard.press("Shift+ArrowRight");
    await changeFolder(page, folder);
    await sees("exists already");
    assert.deepEqual(
      await page
        .locator("#save-level")
        .evaluate((field) => [field.selectionStart, field.selectionEnd]),
      [0, 1],
    );

    await page.evaluate(() => {
      const { fetch } = window;
      const allowed = new Promise((resume) => (window.answer = resume));
      window.fetch = async (address, options) => {
        const answer = await fetch(address, options);
        if (options.body.includes('"replace"')) await allowed;
        return answer;
      };
    });
    await press("Replace");
    await sees("Nothing is unsaved.");
    await page.evaluate(() => window.answer());
    await sees("Saved as corridor.txt.", ".outcome");
  }),
);

test(
  "a level keeps its margins, and the picture stays where it is",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.write("corridor.txt", CORRIDOR);
    await open(PAINT);
    await press("floor");
    await stroke(page, [0, 0], 11);
    await page.getByRole("link", { name: "Play" }).click();
    await sees(" s ·", "#status");
    const isBlue = await page.locator("#screen").evaluate((canvas) => {
      // The screen has 120 pixels of room above the level, and the player's tile is the third of the third row.
      const [red, , blue] = canvas
        .getContext("2d")
        .getImageData(2 * 20 + 15, 120 + 2 * 20 + 26, 1, 1).data;
      return red < 50 && blue > 150;
    });
    assert.ok(isBlue);
    await page.getByRole("link", { name: "Paint" }).click();
    await press("Save the level");
    await press("Replace");
    await sees("Saved as");
    assert.equal(
      folder.read("corridor.txt"),
      CORRIDOR.replace("xxxxxxxxxxxx", "............"),
    );
  }),
);

test(
  "a game says what to do, and a play outlives a reload, a failed request and Start again",
  inStudio(async ({ page, faults, folder, open, sees, press }) => {
    folder.write("gap.txt", GAP);
    await open({ view: "game", game: "platformer", level: "gap.txt" });
    await sees("Reach the right edge");
    await sees("spikes", ".legend");
    await sees("press an arrow key to start", "#caption");
    await page.locator("#screen").press("ArrowRight");
    await sees(/^0\.[2-9] s|^[1-9]/, "#status");
    await page.evaluate(
      () => (window.fetch = () => Promise.reject(new TypeError("offline"))),
    );
    await sees("Try again", "#status");
    await page.reload();
    await sees("Paused, and not finished", "#caption");
    const time = await page.locator("#status").textContent();
    await press("Start again");
    await sees("0.0 s", "#status");
    await press("Bring the last play back");
    await sees(time, "#status");
    await press("Save this play");
    await sees("Saved as my-play.");
    assert.match(folder.read("my-play/log.csv"), /,0,no,yes,/);
    assert.match(folder.run("affect", "replay", "my-play/log.csv"), /gap/);
    assert.deepEqual(faults, []);
  }),
);

test(
  "a long level has an overview, its worst places come first, and a small window shows all of the screen",
  inStudio(async ({ page, open, sees }) => {
    await page.setViewportSize({ width: 800, height: 600 });
    await open({
      view: "game",
      game: "platformer",
      level: "quarry",
      mode: "paint",
    });
    await sees("frustrating", "#verdict li");
    const felt = (await page.locator("#verdict li").allTextContents()).map(
      (words) => Number(/: ([\d.]+) frus/.exec(words)[1]),
    );
    assert.deepEqual(
      felt,
      felt.toSorted((a, b) => b - a),
    );
    const { width } = await page.locator(".overview").boundingBox();
    await page.locator(".overview").click({ position: { x: width - 2, y: 5 } });
    assert.ok(
      await page.locator("#board").evaluate((board) => board.scrollLeft > 0),
    );
    await page.getByRole("link", { name: "Play" }).click();
    const screen = await page.locator("#screen").boundingBox();
    assert.ok(
      screen.x + screen.width <= 800 && screen.y + screen.height <= 600,
    );
  }),
);
