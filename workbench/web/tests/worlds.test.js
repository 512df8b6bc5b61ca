import assert from "node:assert/strict";
import { test } from "node:test";
import { inStudio, startStudio } from "./support.js";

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
      faults.splice(0).filter((fault) => !fault.includes("net::ERR_")),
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
    await sees("Hoarder");
    await shoot("tiles");
    folder.write("map.txt", "@?>");
    await sees("the legend has no tile");
  }),
);
