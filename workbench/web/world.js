// A world: its faults, its plan or why it has none, and any steps that the user takes.

import { button, fill, html } from "./dom.js";
import {
  failure,
  faults,
  go,
  later,
  note,
  notice,
  quiet,
  row,
  section,
  worldHeader,
  worldOf,
} from "./parts.js";
import { ask, send } from "./server.js";
import { viewer } from "./viewer.js";

const MOST_SHOWN = 300;

/** @param {{ add: string[], remove: string[] }} repair */
function wordsFor({ add, remove }) {
  return [
    add.length > 0 && `add ${add.join(" ")}`,
    remove.length > 0 && `remove ${remove.join(" ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {DomainEdit} edit */
function wordsForEdit({ action, part, change, atom }) {
  const noun = part === "precondition" ? part : "effect";
  const clause = part === "delete" ? `(not ${atom})` : atom;
  return `in ${action}, ${change} the ${noun} ${clause}`;
}

/** @param {PlanReport} report */
function whyUnsolvable({ explanation, caveats }) {
  const {
    causes = [],
    repairs = [],
    conflicting_goals: conflict = [],
  } = explanation ?? {};
  const chain = causes.map(({ depth, condition, reason, file, line }) => {
    const place =
      file &&
      html(
        "span",
        { class: "quiet", title: file },
        `${file.split(/[/\\]/).at(-1)}:${line}`,
      );
    const words = html(
      "span",
      {},
      html("code", { class: "action" }, condition),
      ` ${reason}`,
    );
    return html(
      "li",
      {
        class: "cause-line",
        style: { marginLeft: `${Math.min(depth, 12)}rem` },
      },
      words,
      place,
    );
  });
  const previews = repairs.map(({ add, remove, edits, plan }) => {
    const outcome = `gives a plan of length ${plan.length}`;
    if (edits.length > 0) {
      return row(html("code", {}, edits.map(wordsForEdit).join(", ")), outcome);
    }
    const preview = button("Preview", () =>
      go({ repair: { add, remove }, steps: undefined, at: undefined }),
    );
    return row(preview, html("code", {}, wordsFor({ add, remove })), outcome);
  });
  const together =
    conflict.length > 0 &&
    html(
      "p",
      {},
      `These goals cannot be reached together: ${conflict.join(" ")}`,
    );
  return html(
    "div",
    { class: "explanation" },
    section(
      "This task has no plan",
      caveats.map((caveat) => html("p", {}, caveat)),
      together,
      html("ul", { class: "plain" }, chain),
      previews,
    ),
  );
}

/**
 * A list that a field narrows down.
 * @param {string} label
 * @param {(item: string) => Child} show
 */
export function filtered(label, show) {
  const field = html("input", {
    type: "text",
    placeholder: "Filter",
    id: label,
    "aria-label": `Filter the ${label}`,
    input: () => draw(),
  });
  const list = html("div", { class: "scroll" });
  let items = [""];
  const draw = (/** @type {string[]} */ fresh = items) => {
    items = fresh;
    const matches = items.filter((item) =>
      item.includes(field.value.trim().toLowerCase()),
    );
    const rest = matches.length - MOST_SHOWN;
    fill(
      list,
      matches.slice(0, MOST_SHOWN).map(show),
      rest > 0 && quiet(`and ${rest} more`),
      matches.length === 0 && quiet("None."),
    );
  };
  return { element: [row(field), list], draw };
}

/**
 * What can be done and what holds after some of the steps.
 * @param {Visit} visit
 * @param {string[]} steps
 */
function standing({ place, signal }, steps) {
  let taken = steps;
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
  const goal = html("span", { class: "quiet" });
  const undo = button(
    "Undo",
    () => go({ steps: taken.slice(0, -1), at: undefined }),
    { id: "undo" },
  );
  const answer = html("div", { "aria-live": "polite" });
  const question = html("input", {
    type: "text",
    id: "why-not",
    "aria-label": "An action",
    placeholder: "An action, with any of its objects",
  });
  const whyNot = () =>
    later(
      send("why-not", { ...request(), action: question.value }, signal).then(
        (words) => html("pre", {}, words),
      ),
      answer,
    );
  question.addEventListener(
    "keydown",
    ({ key }) => key === "Enter" && whyNot(),
  );

  const show = async (/** @type {number} */ time) => {
    const asked = (taken = steps.slice(0, time));
    undo.disabled = taken.length === 0;
    try {
      const now = await ask("Taking the steps", "standing", request(), signal);
      if (asked !== taken) return;
      choices.draw(now.choices);
      facts.draw(now.facts);
      fill(
        goal,
        now.is_goal ? "The goal is reached." : "The goal is not reached.",
      );
    } catch (error) {
      fill(goal, failure(error));
    }
  };
  const own =
    place.steps &&
    button("Back to the plan", () => go({ steps: undefined, at: undefined }));
  const element = html(
    "div",
    { class: "columns" },
    section("Take an action", row(undo, own, goal), choices.element),
    section("Facts", facts.element),
    section("Why not?", row(question, button("Ask", whyNot)), answer),
  );
  return { element, show };
}

/**
 * @param {Visit} visit
 * @param {string[]} wanted
 */
async function steppingThrough(visit, wanted) {
  const { place, signal } = visit;
  /** @type {Replay} */
  const replay = await ask(
    "Drawing the world",
    "follow",
    { ...worldOf(place), steps: wanted },
    signal,
  );
  const steps = replay.tracks[0].steps.map((step) => step.action);
  const now = standing(visit, steps);
  const time = place.at ?? (place.steps ? steps.length : 0);
  const onMove = (/** @type {number} */ at) => {
    note({ at });
    now.show(at);
  };
  await now.show(time);
  const cut =
    steps.length < wanted.length &&
    notice(
      `${wanted[steps.length]} can no longer be taken, so the steps end before it.`,
      true,
    );
  return [cut, viewer(replay, { time, onMove }).element, now.element];
}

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
    worldHeader(place),
    found.length > 0 &&
      html("details", { open: hasErrors }, summary, faults(found)),
  ];
  if (place.repair) {
    const end = button("End the preview", () =>
      go({ repair: undefined, steps: undefined, at: undefined }),
    );
    top.push(
      notice([
        "A preview, which changes no file: ",
        html("code", {}, wordsFor(place.repair)),
        " ",
        end,
      ]),
    );
  }
  /** @type {PlanReport | null} */
  let report = null;
  try {
    if (!place.steps) report = await ask("Planning", "plan", world, signal);
  } catch (error) {
    if (hasErrors || signal.aborted) return top;
    // The world is still worth walking through.
    return [
      top,
      failure(error),
      await steppingThrough(visit, []).catch(() => null),
    ];
  }
  const verdict =
    report?.status === "unsolvable"
      ? whyUnsolvable(report)
      : report &&
        !report.plan &&
        notice(
          `The planner found no plan: ${report.status.replaceAll("-", " ")}.`,
          true,
        );
  const below = await steppingThrough(
    visit,
    place.steps ?? report?.plan ?? [],
  ).catch((error) => !hasErrors && failure(error));
  const luck =
    report?.policy &&
    notice(
      "This world has chance, and a policy that is sure to win. These are its steps with the luckiest outcomes.",
    );
  return [top, verdict, luck, below];
}
