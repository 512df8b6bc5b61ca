import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { closeBrowserAtEnd, inStudio, repository } from "./support.js";

closeBrowserAtEnd();

test(
  "scores and mishaps make the manager plan again",
  inStudio(async ({ page, open, sees, press, shoot }) => {
    await open({ view: "quests", library: "zombie" });
    await sees("plans for", ".log");
    assert.ok((await page.locator(".tree li").count()) > 1);
    await page.locator(".score input").first().press("End");
    await sees("plans again", ".log .cause");
    const mishaps = page.locator("#mishaps button");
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

test(
  "a step leaves the focus, the scrolling and the buttons where they are",
  inStudio(async ({ page, open, sees, settled, focused }) => {
    await page.setViewportSize({ width: 1100, height: 500 });
    await open({ view: "quests", library: "zombie" });
    await sees("plans for", ".log");
    await page.locator("#take").focus();
    await page.locator("#page").evaluate((it) => it.scrollTo(0, 40));
    await page.locator("#hierarchy").evaluate((it) => it.scrollTo(0, 15));
    const layout = () =>
      page.evaluate(() =>
        ["take", "back", "again", "check"]
          .map((id) => document.getElementById(id).getBoundingClientRect().y)
          .concat(document.getElementById("hierarchy").scrollTop),
      );
    const before = await layout();
    for (let entries = 1; entries < 5; entries++) {
      await page.keyboard.press("Enter");
      await page.locator(".log li").nth(entries).waitFor();
      await settled();
      assert.deepEqual([await focused(), await layout()], ["take", before]);
    }
  }),
);

const GATE = `(define (domain gate) (:requirements :strips :fluents)
  (:predicates (through) (crowned) (crown)) (:functions ( Openness ))
  (:action pass :precondition (< ( OPENNESS ) 0.8) :effect (through))
  (:action crown :precondition (crown) :effect (crowned)))`;

test(
  "a score is found however it is spelt, and is named as the cause of a dead end, beside the endings that are never reached",
  inStudio(async ({ page, folder, open, sees, press }) => {
    fs.mkdirSync(folder.path("gate"));
    folder.write("gate/domain.pddl", GATE);
    folder.write(
      "gate/world.pddl",
      "(define (problem p) (:domain gate) (:init) (:goal (and)))",
    );
    folder.write(
      "gate/quests.toml",
      `format = 1
root = "journey"
[quests.journey]
operators = ["pass", "crown"]
goals.royal = "(crowned)"
goals.arrived = "(through)"`,
    );
    await open({ view: "quests", library: "gate" });
    await sees("openness", "#scores");
    await page.evaluate(() => {
      const { fetch } = window;
      window.checks = 0;
      // The check is slow, so that a step comes while it runs.
      window.fetch = async (address, options) => {
        if (address.endsWith("check-story") && ++window.checks)
          await new Promise((resume) => setTimeout(resume, 1000));
        return fetch(address, options);
      };
    });
    await press("Look for dead ends");
    await press("Take it");
    await sees(/The cause: a player with .*openness/, "#check");
    await sees("never reached: royal", "#check");
    assert.equal(await page.evaluate(() => window.checks), 1);
    await press("Replay");
    await sees("A dead end", "h2");
    await sees(/The cause: a player with .*openness/, "#objective");
  }),
);
