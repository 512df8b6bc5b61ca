// A quest library: its hierarchy and plans, a player to shape, mishaps to cause, and its dead ends.

import { button, html } from "./dom.js";
import { go, header, later, notice, quiet, row, section } from "./parts.js";
import { ask } from "./server.js";

const MOST_DEAD_ENDS = 20;

/** @type {Set<string | undefined>} The libraries whose check stays on show. */
const checked = new Set();

/** @param {Story} story A quest that several others open is spelt out once. */
function hierarchy({ outline, root, open }) {
  const seen = new Set();
  /** @type {(at: number) => Child} */
  const branch = (at) => {
    const { name, goals, parts } = outline[at];
    const isOpen = open.some(({ quest }) => quest === name);
    const isNew = !seen.has(at);
    seen.add(at);
    const label = html(
      "span",
      { class: isOpen && "open", title: `Goals: ${goals.join(", ")}` },
      isOpen && "▸ ",
      name,
    );
    return html(
      "li",
      {},
      label,
      isNew && parts.length > 0 && html("ul", {}, parts.map(branch)),
    );
  };
  return section(
    "Hierarchy",
    html(
      "div",
      { class: "tall", id: "hierarchy" },
      html("ul", { class: "tree" }, branch(root)),
    ),
  );
}

/** @param {QuestEvent} event */
function told({ type, quest, goal, cause, reason, text, character }) {
  if (type === "acted")
    return html("div", {}, `${character} acts, towards ${goal}: ${text}`);
  if (type === "abandoned")
    return html(
      "div",
      { class: "cause" },
      `${quest} gives up ${goal}: ${reason}`,
    );
  if (type === "finished")
    return html(
      "div",
      {},
      `${quest} ends with ${goal ?? "no goal"}. ${text ?? ""}`,
    );
  return cause
    ? html(
        "div",
        { class: "cause" },
        `${quest} plans again for ${goal}: ${cause}`,
      )
    : html("div", {}, `${quest} plans for ${goal}`);
}

/**
 * @param {Story} story
 * @param {(input: object) => void} add
 */
function sliders({ scores }, add) {
  const slider = (/** @type {[string, number]} */ [name, value]) => {
    const shown = html("output", { class: "number" }, value.toFixed(2));
    const field = html("input", {
      type: "range",
      id: `score-${name}`,
      min: /^(mean|current)-/.test(name) ? -1 : 0,
      max: 1,
      step: 0.05,
      value,
      input: () => (shown.value = field.valueAsNumber.toFixed(2)),
      change: () =>
        add({ type: "scores", scores: { [name]: field.valueAsNumber } }),
    });
    return html("label", { class: "score" }, name, field, shown);
  };
  const all = Object.entries(scores);
  return section(
    "The player",
    html("div", { class: "scroll" }, all.map(slider)),
    all.length === 0 && quiet("This library reads no score."),
  );
}

/** @param {Visit} visit */
async function deadEnds({ place, signal }) {
  /** @type {{ dead_ends: DeadEnd[], risks: DeadEnd[], coverage: { complete: boolean, states: number } }} */
  const {
    dead_ends: ends,
    risks,
    coverage,
  } = await ask(
    "Playing every story",
    "check-story",
    { library: place.library },
    signal,
  );
  const entry = (/** @type {DeadEnd} */ found) => {
    const causes = [...found.mishaps, ...found.deviations];
    const words = `${ends.includes(found) ? "Dead end" : "Risk"} in ${found.quests.join(", ")}${causes.length > 0 ? ` after ${causes.join(" ")}` : ""}`;
    return row(
      button("Replay", () => go({ ...found.story, at: undefined })),
      words,
    );
  };
  const reach = coverage.complete ? "" : " The check is not complete.";
  const summary = `Dead ends: ${ends.length}. Risks off the plan: ${risks.length}. Situations: ${coverage.states}.${reach}`;
  return [
    html("p", {}, summary),
    html(
      "div",
      { class: "scroll" },
      [...ends, ...risks].slice(0, MOST_DEAD_ENDS).map(entry),
    ),
  ];
}

/** @param {Visit} visit */
export async function questsView(visit) {
  const { place, signal } = visit;
  const all = place.inputs ?? [];
  /** @type {Story} */
  const story = await ask(
    "Planning",
    "story",
    {
      library: place.library,
      scores: place.scores,
      inputs: all.slice(0, place.at),
    },
    signal,
  );
  const time = story.log.length - 1;
  const add = (/** @type {object} */ input) =>
    go({ inputs: [...all.slice(0, time), input], at: undefined });
  const take = (/** @type {string} */ action) => () =>
    add({ type: "event", action });
  const { objective, ending, mishaps, open } = story;

  const now = section(
    objective
      ? "The player's next step"
      : ending
        ? `The story ends: ${ending[0]}`
        : story.status === "unknown"
          ? "No way on was found within the budget"
          : "A dead end",
    html(
      "p",
      { class: "objective" },
      objective?.text ?? ending?.[1] ?? "The outermost quest has no plan.",
    ),
    row(
      objective &&
        button("Take it", take(objective.action), {
          class: "main",
          id: "take",
        }),
      objective &&
        button("Refuse the goal", () => add({ type: "refuse" }), {
          id: "refuse",
        }),
      button("◀ Back", () => go({ at: time - 1 }), {
        disabled: time === 0,
        id: "back",
      }),
      button("On ▶", () => go({ at: time + 1 }), {
        disabled: time >= all.length,
        id: "on",
      }),
      button("Start again", () =>
        go({ inputs: undefined, scores: undefined, at: undefined }),
      ),
    ),
  );
  const plans = [...open]
    .reverse()
    .map(({ quest, goal, plan }) =>
      html(
        "p",
        {},
        html("strong", {}, quest),
        goal && ` for ${goal}`,
        html("br"),
        html("code", { class: "quiet" }, plan.join(" ")),
      ),
    );
  const log = [...story.log]
    .reverse()
    .map(({ input, events }) =>
      html(
        "li",
        {},
        html("code", { class: "action" }, input),
        events.map(told),
      ),
    );
  const triggers = mishaps.map(([action, text]) =>
    row(button(text, take(action), { title: action })),
  );
  const verdict = html(
    "div",
    {},
    button("Look for dead ends", () => check()),
  );
  const check = () => {
    checked.add(place.library);
    const work = deadEnds(visit);
    work.catch(() => checked.delete(place.library));
    later(work, verdict);
  };
  if (checked.has(place.library)) check();
  const panels = html(
    "div",
    { class: "columns two" },
    section(
      "Plans, innermost first",
      html(
        "div",
        { class: "scroll" },
        plans.length > 0 ? plans : quiet("None."),
      ),
    ),
    section(
      "What has happened, latest first",
      html("ul", { class: "plain log scroll" }, log),
    ),
    sliders(story, add),
    section(
      "Mishaps",
      html(
        "div",
        { class: "scroll" },
        triggers.length > 0 ? triggers : quiet("None can happen now."),
      ),
    ),
  );
  const refusal =
    story.refusal && notice(`The story stops here: ${story.refusal}`, true);
  const right = html(
    "div",
    { class: "stack" },
    html("div", {}, now, panels),
    section("The checker", verdict),
  );
  return [
    header(place.library ?? ""),
    refusal,
    html("div", { class: "split" }, hierarchy(story), right),
  ];
}
