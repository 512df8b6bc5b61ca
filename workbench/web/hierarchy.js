// An HDDL task: the decomposition so far, and the moves that can be made in it.

import { go } from "./address.js";
import { button, fill, html, pane } from "./dom.js";
import {
  failure,
  faults,
  filtered,
  header,
  notice,
  quiet,
  row,
  section,
} from "./parts.js";
import { ask } from "./server.js";

/** @param {Decomposition["branches"][number]} branch */
function branchLine({ depth, task, method, is_done, is_ready }) {
  const standing = is_done ? "✓ " : is_ready ? "▸ " : "· ";
  return html(
    "li",
    {
      class: is_done ? "quiet" : "",
      style: { marginLeft: `${Math.min(depth, 20)}rem` },
    },
    standing,
    html("code", {}, task),
    method && ` by ${method}`,
  );
}

/**
 * Asks the planner, and puts its moves after those that were made.
 * @param {Visit} visit
 * @param {string[]} made
 * @param {HTMLElement} answer
 */
async function planFromHere(
  { place: { domain, problem }, signal },
  made,
  answer,
) {
  try {
    const { status, moves } = await ask(
      "Planning",
      "advice",
      { domain, problem, steps: made },
      signal,
    );
    if (status === "solved")
      go({ steps: [...made, ...moves], at: made.length });
    else if (status === "unsolvable")
      fill(answer, notice("The tasks cannot be done from here.", true));
    else fill(answer, notice("The planner gave up without an answer.", true));
  } catch (error) {
    if (!signal.aborted) fill(answer, failure(error));
  }
}

/** @param {Visit} visit */
export async function hierarchyView(visit) {
  const { place, signal } = visit;
  const { domain, problem, steps = [], at = steps.length } = place;
  /** @type {Fault[]} */
  const found = await ask("Checking", "lints", { domain, problem }, signal);
  const top = [header(problem ?? ""), faults(found)];
  if (found.some(({ severity }) => severity === "error")) return top;
  /** @type {Decomposition} */
  const now = await ask(
    "Making the moves",
    "decomposition",
    { domain, problem, steps: steps.slice(0, at) },
    signal,
  );
  const made = steps.slice(0, now.made);
  const isCut = now.made < Math.min(at, steps.length);
  const choices = filtered("moves", (move) =>
    row(
      button(html("code", {}, move), () =>
        go({ steps: [...made, move], at: undefined }),
      ),
    ),
  );
  const facts = filtered("facts", (fact) =>
    html("div", {}, html("code", {}, fact)),
  );
  choices.draw(now.choices);
  facts.draw(now.facts);
  const answer = html("div", { "aria-live": "polite" });
  const controls = row(
    button("Back", () => go({ at: now.made - 1 }), {
      disabled: now.made === 0,
    }),
    button("Next", () => go({ at: now.made + 1 }), {
      disabled: isCut || now.made === steps.length,
    }),
    button("To the end", () => go({ at: undefined }), {
      disabled: isCut || now.made === steps.length,
    }),
    button("Plan from here", () => planFromHere(visit, made, answer), {
      disabled: now.is_goal,
    }),
    html("span", { class: "counter" }, `${now.made} of ${steps.length}`),
  );
  return [
    top,
    isCut &&
      notice(
        `${steps[now.made]} can no longer be made, so the moves end before it.`,
        true,
      ),
    controls,
    html(
      "div",
      { class: "columns" },
      section(
        "Tasks",
        pane(
          "Tasks",
          html("ul", { class: "plain" }, now.branches.map(branchLine)),
        ),
      ),
      section("Make a move", choices.element),
      section("Facts", facts.element),
    ),
    answer,
    now.is_goal && quiet("All tasks are done, and the goal is reached."),
  ];
}
