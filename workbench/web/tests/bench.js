// Times a gene's switch until its routes are drawn, and counts the ticks and frames of both games.

import { inStudio } from "./support.js";

const SECONDS = 5;

const switchTime = (id) =>
  new Promise((resolve) => {
    const [old, start] = [document.querySelector(".map"), performance.now()];
    const isNew = () => ![old, null].includes(document.querySelector(".map"));
    const look = () =>
      isNew()
        ? resolve(performance.now() - start)
        : requestAnimationFrame(look);
    document.getElementById(id).click();
    look();
  });

const rates = (seconds) =>
  new Promise((resolve) => {
    const screen = document.getElementById("screen");
    const first = Number(screen.dataset.ticks);
    let frames = 0;
    new MutationObserver(() => frames++).observe(screen, {
      attributeFilter: ["data-ticks"],
    });
    setTimeout(
      () =>
        resolve([(screen.dataset.ticks - first) / seconds, frames / seconds]),
      1000 * seconds,
    );
  });

await inStudio(async ({ page, open, sees }) => {
  await open({ view: "space", space: "temple" });
  await sees("Agreement: ");
  const times = [];
  // The genes go on one after another, so no world comes twice and the last has them all.
  for (const id of await page
    .locator("#genes input[type=checkbox]")
    .evaluateAll((all) => all.map((box) => box.id))) {
    times.push(await page.evaluate(switchTime, id));
  }
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  console.log(
    `temple, ${times.length} switches: median ${sorted[times.length >> 1]} ms, slowest ${sorted.at(-1)} ms`,
  );

  for (const [game, level, rate] of [
    ["zelda", "keep", 20],
    ["platformer", "spire", 30],
  ]) {
    await open({ view: "game", game, level });
    await sees(level, "h1");
    await sees(" s ·", "#status");
    await page.locator("#screen").press("ArrowLeft");
    const [ticks, frames] = await page.evaluate(rates, SECONDS);
    console.log(
      `${game}, ${level}: ${ticks} ticks and ${frames} frames a second, of ${rate}`,
    );
  }
})();
