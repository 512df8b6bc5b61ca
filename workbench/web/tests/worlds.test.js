import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { closeBrowserAtEnd, inStudio, startStudio } from "./support.js";

closeBrowserAtEnd();

const WORLD = { view: "world", domain: "domain.pddl", problem: "problem.pddl" };

test(
  "a plan is stepped through, left and questioned",
  inStudio(async ({ page, folder, open, sees, press, shoot }) => {
    folder.run("new", "domain");
    const { plan } = folder.json("plan", "domain.pddl", "problem.pddl");
    await open({});
    await sees("Open problem.pddl");
    await shoot("home");
    await page.getByRole("link", { name: "Open problem.pddl" }).click();
    await sees(`0 of ${plan.length}`, ".counter");
    assert.deepEqual(await page.locator(".steps li").allTextContents(), plan);
    await page.locator("#timeline").press("ArrowRight");
    await sees("− (hero-at home)", ".changes");
    await page.reload();
    await sees(`1 of ${plan.length}`, ".counter");
    await page.locator("#why-not").fill("walk home village");
    await press("Ask");
    await sees("(hero-at home)", "pre");
    await shoot("world");
    await press("(take bread village)");
    await sees("2 of 2", ".counter");
    await press("Undo");
    await sees("1 of 1", ".counter");
  }),
);

test(
  "the page follows a file that loses its plan, breaks and is mended",
  inStudio(async ({ folder, open, sees, press, shoot }) => {
    folder.run("new", "domain");
    const sound = folder.read("problem.pddl");
    await open(WORLD);
    await sees("0 of", ".counter");
    folder.edit("problem.pddl", "(path home village)", "");
    await sees("(path home village) is missing", ".explanation");
    await shoot("unsolvable");
    await press("Preview");
    await sees("(walk home village)", ".steps");
    assert.ok(!folder.read("problem.pddl").includes("(path home village)"));
    await press("End the preview");
    folder.write(
      "problem.pddl",
      sound.replace("(hero-at home)", "(hero-at hom)"),
    );
    await sees("(hero-at hom)", ".fault.error");
    await shoot("broken");
    folder.write("problem.pddl", sound);
    await sees("(walk home village)", ".steps");
  }),
);

test(
  "a world with no map is facts and actions",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.write(
      "domain.pddl",
      "(define (domain lamp) (:predicates (lit)) (:action light :effect (lit)))",
    );
    folder.write(
      "problem.pddl",
      "(define (problem dark) (:domain lamp) (:init) (:goal (lit)))",
    );
    await open({ ...WORLD, at: 1 });
    await sees("The goal is reached.");
    await sees("+ (lit)", ".changes");
    assert.equal(await page.locator(".map").count(), 0);
    await shoot("no-map");
  }),
);

test(
  "the labels of 60 rooms can be read",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.run("new", "domain");
    const rooms = Array.from({ length: 60 }, (_, at) => `chamber-${at}`);
    const joined = rooms.flatMap((room, at) => [
      at % 10 > 0 && [room, rooms[at - 1]],
      at >= 10 && at % 3 === 0 && [room, rooms[at - 10]],
    ]);
    const paths = joined
      .filter(Boolean)
      .map(([one, other]) => `(path ${one} ${other}) (path ${other} ${one})`);
    const domain = /\(:domain .*?\)/.exec(folder.read("problem.pddl"))[0];
    folder.write(
      "problem.pddl",
      `(define (problem halls) ${domain} (:objects ${rooms.join(" ")} - place)
    (:init (hero-at chamber-0) ${paths.join(" ")}) (:goal (hero-at chamber-59)))`,
    );
    await open({ ...WORLD, at: 7 });
    await sees("chamber-59", ".map");
    await shoot("sixty-rooms");
    const labels = await page
      .locator(".map text")
      .filter({ hasText: "chamber" })
      .evaluateAll((all) =>
        all.map((it) => it.getBoundingClientRect().toJSON()),
      );
    const overlap = (a, b) =>
      a !== b &&
      a.left < b.right &&
      b.left < a.right &&
      a.top < b.bottom &&
      b.top < a.bottom;
    assert.equal(labels.length, 60);
    assert.ok(
      labels.every(
        (label) =>
          label.height >= 11 && !labels.some((other) => overlap(label, other)),
      ),
    );
  }),
);

test(
  "personas share a timeline, which jumps to where they part",
  inStudio(async ({ page, open, sees, shoot }) => {
    await open({ view: "personas", space: "temple", genome: "!$3cempstx" });
    await sees("would part ways");
    const divergence = page
      .getByRole("button", { name: /parts at step/ })
      .first();
    await divergence.click();
    await sees(`${await divergence.textContent()} of`, ".counter");
    await sees("would rather take");
    assert.equal(
      await page.locator(".chart polyline").count(),
      await page.locator(".chooser").count(),
    );
    await shoot("personas");
  }),
);

test(
  "users' text stays text",
  inStudio(async ({ page, folder, open, sees }) => {
    const markup = "<img src=x onerror=alert(1)><script>";
    folder.run("new", "domain");
    folder.write(
      `${markup}.pddl`,
      folder
        .read("problem.pddl")
        .replace("(hero-at home)", `(hero-at hom) ; ${markup}`),
    );
    folder.edit("personas.toml", "Hurried", `"${markup}"`);
    await open({ ...WORLD, problem: `${markup}.pddl` });
    await sees(markup, "h1");
    await sees(`; ${markup}`, ".fault");
    assert.equal(await page.locator("body img, body script").count(), 0);
    await open({ ...WORLD, view: "personas", personas: "personas.toml" });
    await sees(markup, ".chooser");
    assert.equal(await page.locator("body img, body script").count(), 0);
  }),
);

test(
  "long work shows, and can be cancelled",
  inStudio(async ({ folder, open, sees, press }) => {
    // Steps of two never make an odd number, and the search cannot tell.
    folder.write(
      "domain.pddl",
      `(define (domain count) (:requirements :fluents) (:functions (x) (y))
    (:action up :effect (and (increase (x) 2) (increase (y) (x)))) (:action down :effect (decrease (x) 2)) (:action less :effect (decrease (y) 2)))`,
    );
    folder.write(
      "problem.pddl",
      "(define (problem odd) (:domain count) (:init (= (x) 0) (= (y) 0)) (:goal (= (* (x) (y)) 7)))",
    );
    await open(WORLD);
    await sees("Planning", "#progress");
    await press("Cancel");
    await sees("Cancelled.", ".notice");
  }),
);

test(
  "a stopped server is reported, and the page goes on when it is back",
  inStudio(async ({ page, faults, folder, studio, open, sees, shoot }) => {
    folder.run("new", "domain");
    await open(WORLD);
    await sees("0 of", ".counter");
    assert.deepEqual(faults, []);
    await studio.stop();
    await sees("The studio does not answer", "#banner");
    await shoot("stopped");
    folder.edit("problem.pddl", "(path home village)", "");
    studio.stop = (await startStudio(folder, studio.port)).stop;
    await sees("This task has no plan");
    assert.ok(await page.locator("#banner").isHidden());
    // The browser itself logs each request that nobody took.
    assert.deepEqual(
      faults.splice(0).filter((fault) => !/net::ERR_|NetworkError/.test(fault)),
      [],
    );
  }),
);

test(
  "a hierarchy is broken down by hand and by the planner",
  inStudio(async ({ page, folder, open, sees, press, shoot }) => {
    folder.run("new", "quests");
    folder.run("quest", "export", ".", "--format", "hddl", "--out", "htn");
    await open({});
    await page.getByRole("link", { name: "Open htn/problem.hddl" }).click();
    await sees("▸ (quest-", "#tasks");
    await press("Plan from here");
    await page.getByRole("button", { name: "Next", disabled: false }).click();
    await sees("1 of", ".counter");
    await sees("-goes-on", "#tasks");
    await shoot("hierarchy");
    await press("To the end");
    await sees("All tasks are done");
    await press("Back");
    await page
      .getByRole("button", { name: /-ends-/ })
      .first()
      .click();
    await sees("All tasks are done");
  }),
);

test(
  "a tile world is drawn as tiles, and follows its map",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.run("new", "tiles");
    await open({});
    await page.getByRole("link", { name: "Open map.txt" }).click();
    await page.getByRole("link", { name: "Personas" }).click();
    await sees("Hoarder");
    await shoot("tiles");
    folder.write("map.txt", "@?>");
    await sees("the legend has no tile");
  }),
);

test(
  "a step with no way back is explained, and so is a room without one",
  inStudio(
    async ({ page, folder, open, sees, press, shoot, settled, focused }) => {
      folder.run("new", "domain");
      folder.edit("problem.pddl", "(path forest village)", "");
      await open({ ...WORLD, at: 1 });
      await page.locator("#filter-actions").fill("walk");
      await page
        .getByRole("button", { name: "(walk village forest)" })
        .press("Enter");
      await sees("(path forest village) is missing", "#from-here");
      assert.equal(await page.locator("#filter-actions").inputValue(), "walk");
      assert.ok(
        await page
          .locator("#the-actions")
          .evaluate((list) => list.contains(document.activeElement)),
      );
      await shoot("stranded");
      await press("Undo");
      await sees("can still be reached", "#from-here");
      await settled();
      assert.equal(await focused(), "undo");
      await page.getByRole("link", { name: "Tests" }).click();
      await page.getByRole("link", { name: "World" }).click();
      await sees("1 of 1", ".counter");

      folder.edit("problem.pddl", "(has bread)", "(has berries)");
      await sees("(path forest village) is missing", ".explanation");
      await sees(
        "add (path forest village)",
        ".explanation .row:nth-of-type(1)",
      );
    },
  ),
);

test(
  "a slow old answer never replaces a newer one, and the address keeps within the browser's limit",
  inStudio(async ({ page, folder, open, sees, press }) => {
    folder.run("new", "domain");
    await open(WORLD);
    await sees("0 of", ".counter");
    await page.evaluate(() => {
      const { fetch } = window;
      window.fetch = async (address, options) => {
        const answer = await fetch(address, options);
        if (options.body.includes("forest village")) {
          await new Promise((resume) => setTimeout(resume, 500));
          setTimeout(() => (document.body.dataset.late = "yes"), 200);
        }
        return answer;
      };
      const replace = history.replaceState.bind(history);
      window.changes = 0;
      history.replaceState = (...all) => (window.changes++, replace(...all));
    });
    await page.locator("#why-not").fill("walk forest village");
    await press("Ask");
    await page.locator("#why-not").fill("take bread home");
    await press("Ask");
    await page.locator("body[data-late]").waitFor();
    assert.match(
      await page.locator("#answer").textContent(),
      /lies bread home/,
    );
    await page.evaluate(() => {
      for (let turn = 0; turn < 301; turn++)
        document.getElementById(turn % 2 ? "back" : "on").click();
    });
    assert.ok((await page.evaluate(() => window.changes)) < 100);
    await page.waitForFunction(() =>
      decodeURIComponent(location.hash).includes('"at":1'),
    );
  }),
);

test(
  "personas play once the page's advice is followed",
  inStudio(async ({ folder, open, sees, press, shoot }) => {
    folder.run("new", "domain");
    fs.rmSync(folder.path("personas.toml"));
    await open({ ...WORLD, view: "personas" });
    await sees("This world has no personas");
    await shoot("no-personas");
    await press("Save these personas");
    await sees("Avoids-take", ".chooser");
    folder.edit("problem.pddl", "(path village home)", "");
    await sees("Not finished by");
  }),
);

test(
  "each file that is not listed has its reason, and a domain is found in another folder",
  inStudio(async ({ folder, open, sees, shoot }) => {
    folder.run("new", "domain", "rules");
    fs.mkdirSync(folder.path("levels"));
    fs.renameSync(
      folder.path("rules/problem.pddl"),
      folder.path("levels/one.pddl"),
    );
    folder.write(
      "levels/lost.pddl",
      "(define (problem p) (:domain other) (:goal (and)))",
    );
    folder.write("empty.pddl", "; nothing yet");
    folder.write("broken.txt", "xxxxx\nx...x\nx.0.x\nxxxxx\n");
    await open({});
    await sees("one.pddl", "nav");
    await sees(
      "lost.pddl: no file in this folder defines its domain",
      "#unopened",
    );
    await sees("empty.pddl: it has no", "#unopened");
    await sees("broken.txt: the map has no start", "#unopened");
    await shoot("not-listed");
  }),
);

test(
  "a map shows enemies and locks while they are there",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.write(
      "domain.pddl",
      `(define (domain keep) (:requirements :adl) (:predicates (at ?r) (door ?a ?b) (locked ?a ?b) (orc ?r))
        (:action walk :parameters (?a ?b) :precondition (and (at ?a) (door ?a ?b) (not (locked ?a ?b)) (not (orc ?a))) :effect (and (not (at ?a)) (at ?b)))
        (:action slay :parameters (?a) :precondition (at ?a) :effect (not (orc ?a)))
        (:action pick :parameters (?a ?b) :precondition (at ?a) :effect (not (locked ?a ?b))))`,
    );
    folder.write(
      "problem.pddl",
      `(define (problem p) (:domain keep) (:objects gate hall vault)
        (:init (at gate) (door gate hall) (door hall vault) (locked hall vault) (orc hall) (orc vault)) (:goal (at vault)))`,
    );
    await open(WORLD);
    await sees("locked", ".map .lock");
    assert.equal(
      await page.locator(".map .thing", { hasText: "orc" }).count(),
      2,
    );
    await shoot("locks");
    await page.locator("#timeline").press("End");
    assert.equal(await page.locator(".map .lock").count(), 0);
    assert.equal(
      await page.locator(".map .thing", { hasText: "orc" }).count(),
      1,
    );
  }),
);

test(
  "a failed test has its counterexample and its repair",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.run("new", "domain");
    folder.edit("domain.pddl", "(not (hero-at ?from))", "");
    folder.edit("domain.pddl", "(not (lies ?what ?here))", "");
    await open({ ...WORLD, view: "tests" });
    await sees("(not (lies ?what ?here))", ".diff");
    await shoot("tests");
    await page
      .locator(".failed", { hasText: "in one place" })
      .getByRole("link")
      .click();
    await sees("1 of 1", ".counter");
  }),
);

test(
  "tests that fail for a missing fact get that fact as their repair",
  inStudio(async ({ folder, open, sees }) => {
    folder.run("new", "domain");
    folder.edit("problem.pddl", "(path village home)", "");
    await open({ ...WORLD, view: "tests" });
    await sees("The likeliest repair is in its :init: add (path village home)");
  }),
);

test(
  "a story has its reasons, and a world with chance its policy",
  inStudio(async ({ page, folder, open, sees, shoot }) => {
    folder.run("new", "story");
    await open(WORLD);
    await sees(/because \S+ intends/, "#story");
    await shoot("story");
    folder.write(
      "domain.pddl",
      "(define (domain coin) (:requirements :probabilistic-effects) (:predicates (heads)) (:action toss :effect (probabilistic 0.5 (heads))))",
    );
    folder.write(
      "problem.pddl",
      "(define (problem p) (:domain coin) (:init) (:goal (heads)))",
    );
    await sees("(toss)", "#the-rules");
    await sees("costs 2 on average");
    assert.equal(await page.getByAltText("The policy as a graph").count(), 1);
    await shoot("policy");
  }),
);

test(
  "a tile world is painted and played, and the play is saved, compared and fitted",
  inStudio(async ({ page, folder, open, sees, press, shoot }) => {
    folder.run("new", "tiles");
    folder.write("map.txt", "@..>\n.$..\n");
    await open({ view: "tile-paint", domain: ".", problem: "map.txt" });
    await press("gem");
    for (const key of ["ArrowRight", "Space"])
      await page.locator("#easel").press(key);
    await sees("It can be won.", "#verdict");
    await shoot("tile-paint");
    await press("Save the map");
    await press("Replace");
    await sees("Saved as map.txt");
    assert.equal(folder.read("map.txt"), "@$.>\n.$..\n");
    await page.getByRole("link", { name: "Play" }).click();
    await page.locator("#screen").focus();
    for (const key of ["Down", "Right", "Up", "Right", "Right"])
      await page.keyboard.press(`Arrow${key}`);
    await sees("Won! 5 steps", "#status");
    await press("Compare with the personas");
    await sees("Hoarder5 of 5", "#likeness");
    await press("Save this play");
    await sees("Saved as my-play.plan");
    assert.match(folder.read("my-play.plan"), /^\(walk t0-0 t0-1\)/);
    await press("Fit a persona");
    await press("Save the persona");
    await sees("Saved as fitted.toml");
    assert.match(folder.read("fitted.toml"), /Fitted/);
    await shoot("tile-play");
    await page.getByRole("link", { name: "Watch it play" }).click();
    await sees("Fitted", ".chooser");
  }),
);
