// A world: its faults, its plan or why it has none, and any steps that the user takes.

import { go, note } from "./address.js";
import { button, fill, html, pane } from "./dom.js";
import {
  failure,
  faults,
  filtered,
  later,
  notice,
  quiet,
  row,
  section,
  worldHeader,
  worldOf,
} from "./parts.js";
import { recordedPlay } from "./recorded.js";
import { ask, send } from "./server.js";
import { chainOfCauses, detailsOf, verdictOn, wordsFor } from "./verdict.js";
import { viewer } from "./viewer.js";

/**
 * Whether the goal can still be reached after some steps, and if not, why.
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Child>}
 */
export async function diagnosis(request, signal) {
  /** @type {Diagnosis} */
  const { hint, explanation } = await ask(
    "Looking ahead",
    "diagnosis",
    request,
    signal,
  );
  if (hint === "unreachable")
    return [
      notice("The goal can no longer be reached.", true),
      chainOfCauses(explanation),
    ];
  if (hint === "unknown")
    return quiet("It is not known whether the goal can still be reached.");
  const steps = hint.plan ?? hint.gamble ?? [];
  if (steps.length === 0) return html("p", {}, "The goal is reached.");
  const words = hint.plan
    ? "The goal can still be reached"
    : "With luck the goal can be reached";
  return html(
    "p",
    {},
    steps.length === 1
      ? `${words}, by `
      : `${words}, as by ${steps.length} more steps that start with `,
    html("code", {}, steps[0]),
  );
}

/**
 * What can be done and what holds after some of the steps.
 * @param {Visit} visit
 * @param {string[]} steps
 */
function standing(visit, steps) {
  const { place, signal } = visit;
  let taken = steps;
  let moment = new AbortController();
  const request = () => ({ ...worldOf(place), steps: taken });
  const choices = filtered("actions", (action) =>
    row(
      button(html("code", {}, action), () =>
        go({ steps: [...taken, action], at: undefined }),
      ),
    ),
  );
  const facts = filtered("facts", (fact) =>
    html("div", {}, html("code", {}, fact)),
  );
  const outlook = pane("From here");
  const undo = button(
    "Undo",
    () => go({ steps: taken.slice(0, -1), at: undefined }),
    { id: "undo" },
  );
  const answer = html("div", { "aria-live": "polite", id: "answer" });
  const question = html("input", {
    type: "text",
    id: "why-not",
    "aria-label": "An action",
    placeholder: "An action, with any of its objects",
    keydown: (/** @type {KeyboardEvent} */ { key }) =>
      key === "Enter" && whyNot(),
  });
  const whyNot = () =>
    later(
      send("why-not", { ...request(), action: question.value }, signal).then(
        (words) => html("pre", {}, words),
      ),
      answer,
    );

  const show = async (/** @type {number} */ time) => {
    taken = steps.slice(0, time);
    undo.ariaDisabled = String(taken.length === 0);
    moment.abort();
    moment = new AbortController();
    const untilNext = AbortSignal.any([signal, moment.signal]);
    const now = ask("Taking the steps", "standing", request(), untilNext);
    // The answer for the last state must not stand while this one's is sought.
    fill(outlook, quiet("…"));
    later(
      now.then(() => diagnosis(request(), untilNext)),
      outlook,
    );
    const found = await now.catch(() => null);
    if (untilNext.aborted) return;
    choices.draw(found?.choices ?? []);
    facts.draw(found?.facts ?? []);
  };
  const back = button(
    "Back to the plan",
    () => go({ steps: undefined, at: undefined }),
    { disabled: !place.steps, id: "to-plan" },
  );
  const element = html(
    "div",
    { class: "columns" },
    section("Take an action", row(undo, back), choices.element),
    section("From here", outlook),
    section("Facts", facts.element),
    section("Why not?", row(question, button("Ask", whyNot)), answer),
    place.steps && recordedPlay(visit, steps),
  );
  return { element, show };
}

/**
 * @param {Visit} visit
 * @param {string[]} wanted
 * @param {boolean} isStory Its steps need reasons, so the user cannot take just any.
 */
async function steppingThrough(visit, wanted, isStory = false) {
  const { place, signal } = visit;
  /** @type {Replay} */
  const replay = await ask(
    "Drawing the world",
    "follow",
    { ...worldOf(place), steps: wanted },
    signal,
  );
  const steps = replay.tracks[0].steps.map((step) => step.action);
  const now = isStory ? null : standing(visit, steps);
  const time = place.at ?? (place.steps ? steps.length : 0);
  const onMove = (/** @type {number} */ at) => {
    note({ at });
    now?.show(at);
  };
  await now?.show(time);
  const cut =
    steps.length < wanted.length &&
    notice(
      `${wanted[steps.length]} cannot be taken, so the steps end before it.`,
      true,
    );
  return [cut, viewer(replay, { time, onMove }).element, now?.element];
}

/** @param {Place["repair"]} repair */
function previewing(repair) {
  const end = button("End the preview", () =>
    go({ repair: undefined, steps: undefined, at: undefined }),
  );
  return (
    repair &&
    notice([
      "A preview, which changes no file: ",
      html("code", {}, wordsFor(repair)),
      " ",
      end,
    ])
  );
}

/** @type {Map<string, unknown>} Why planning failed for a world. A step in it does not try again. */
const failedPlans = new Map();

/** @param {Visit} visit */
export async function worldView(visit) {
  const { place, signal } = visit;
  const world = worldOf(place);
  /** @type {Fault[]} */
  const found = await ask(
    "Checking",
    "lints",
    { ...world, repair: undefined },
    signal,
  );
  const hasErrors = found.some(({ severity }) => severity === "error");
  const summary = html(
    "summary",
    {},
    `${hasErrors ? "Errors and warnings" : "Warnings"}: ${found.length}`,
  );
  const top = [
    worldHeader(visit),
    found.length > 0 &&
      html(
        "details",
        { open: hasErrors, id: "faults" },
        summary,
        faults(found),
      ),
    previewing(place.repair),
  ];
  const key = JSON.stringify(world);
  /** @type {PlanReport} */
  let report;
  try {
    if (place.steps && failedPlans.has(key)) throw failedPlans.get(key);
    report = await ask("Planning", "plan", world, signal);
    failedPlans.delete(key);
  } catch (error) {
    if (hasErrors || signal.aborted) return top;
    failedPlans.set(key, error);
    const retry = () => {
      failedPlans.delete(key);
      go({});
    };
    // The world is still worth walking through.
    return [
      top,
      failure(error, retry),
      await steppingThrough(visit, place.steps ?? []).catch(() => null),
    ];
  }
  const steps = await steppingThrough(
    visit,
    place.steps ?? report.plan ?? [],
    report.is_story,
  ).catch(
    // A story with events has no steps to follow, and is told all the same.
    (error) => !hasErrors && !report.is_story && failure(error),
  );
  const details = html("div", { class: "below" }, detailsOf(report));
  return [
    top,
    verdictOn(report),
    report.is_story ? [details, steps] : [steps, details],
  ];
}
