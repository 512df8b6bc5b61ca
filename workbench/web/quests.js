// A quest library: its hierarchy and plans, a player to shape, mishaps to cause, and its dead ends.

import { go } from "./address.js";
import { button, fill, html, pane } from "./dom.js";
import {
  briefly,
  header,
  later,
  notice,
  quiet,
  row,
  section,
} from "./parts.js";
import { ask, askLasting } from "./server.js";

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
      { class: "tall" },
      pane("Hierarchy", html("ul", { class: "tree" }, branch(root))),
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
      step: 0.01,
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
    pane(
      "Scores",
      all.length > 0 ? all.map(slider) : quiet("This library reads no score."),
    ),
  );
}

/** @param {DeadEnd} found */
function causeOf({ causes, stranded_by: deed }) {
  const all = deed
    ? [...causes, `${deed.character} taking ${deed.action}`]
    : causes;
  return all.length > 0
    ? `The cause: ${all.join(", and ")}.`
    : "It happens even to a player who follows every objective.";
}

/**
 * @param {string} kind
 * @param {DeadEnd} found
 */
function deadEnd(kind, found) {
  const { quests, story } = found;
  const replay = button("Replay", () => go({ ...story, at: undefined }));
  return html(
    "div",
    { class: "finding" },
    replay,
    html(
      "span",
      {},
      `${kind} in ${quests.join(", and then in ")}. ${causeOf(found)}`,
    ),
  );
}

/**
 * @param {string | undefined} library
 * @returns {Promise<QuestCheck>}
 */
const checkOf = (library) =>
  askLasting("Playing every story", "check-story", { library });

/**
 * The cause of the dead end that is shown, if the story is one that the checker found.
 * @param {Place} place
 */
async function replayedCause({ library, scores, inputs }) {
  const { dead_ends: ends, risks } = await checkOf(library);
  const found = [...ends, ...risks].find(
    ({ story }) =>
      JSON.stringify([story.scores, story.inputs]) ===
      JSON.stringify([scores, inputs]),
  );
  return found && causeOf(found);
}

/** @param {string | undefined} library */
async function deadEnds(library) {
  const {
    dead_ends: ends,
    risks,
    coverage,
    endings,
    outcomes,
  } = await checkOf(library);
  const missed = (
    /** @type {string} */ title,
    /** @type {QuestCheck["endings"]} */ all,
  ) => {
    const names = all
      .filter(({ reachable }) => !reachable)
      .map(({ quest, goal }) => `${goal} (${quest})`);
    return names.length > 0 && html("p", {}, `${title}: ${names.join(", ")}.`);
  };
  const never = coverage.complete ? "never reached" : "not reached so far";
  const reach = coverage.complete ? "" : " The check is not complete.";
  return [
    html(
      "p",
      {},
      `Dead ends: ${ends.length}. Risks off the plan: ${risks.length}. Situations: ${coverage.states}.${reach}`,
    ),
    missed(`Endings that are ${never}`, endings),
    missed(`Goals of sub-quests that are ${never}`, outcomes),
    ends.length + risks.length > 0 &&
      pane(
        "Dead ends",
        ends.map((found) => deadEnd("Dead end", found)),
        risks.map((found) => deadEnd("Risk", found)),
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

  const controls = row(
    button("Take it", take(objective?.action ?? ""), {
      class: "main",
      id: "take",
      disabled: !objective,
    }),
    button("Refuse the goal", () => add({ type: "refuse" }), {
      id: "refuse",
      disabled: !objective,
    }),
    button("◀ Back", () => go({ at: time - 1 }), {
      disabled: time === 0,
      id: "back",
    }),
    button("On ▶", () => go({ at: time + 1 }), {
      disabled: time >= all.length,
      id: "on",
    }),
    button(
      "Start again",
      () => go({ inputs: undefined, scores: undefined, at: undefined }),
      { id: "again" },
    ),
  );
  const stuck =
    story.status === "unknown"
      ? "No way on was found within the budget"
      : "A dead end";
  const words = objective?.text ??
    ending?.[1] ?? [
      "The outermost quest has no plan.",
      checked.has(place.library) &&
        later(replayedCause(place).catch(() => null)),
    ];
  const now = section(
    objective
      ? "The player's next step"
      : ending
        ? `The story ends: ${ending[0]}`
        : stuck,
    controls,
    html("div", { class: "objective" }, pane("Objective", words)),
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
    { id: "check" },
    button("Look for dead ends", () => check()),
  );
  const check = () => {
    checked.add(place.library);
    const work = deadEnds(place.library);
    work.catch(
      (error) => error?.name === "AbortError" || checked.delete(place.library),
    );
    fill(verdict, quiet("Playing every story. You can go on meanwhile."));
    later(work, verdict);
    return briefly(work);
  };
  if (checked.has(place.library)) await check();
  const panels = html(
    "div",
    { class: "columns two" },
    section(
      "Plans, innermost first",
      pane("Plans", plans.length > 0 ? plans : quiet("None.")),
    ),
    section(
      "What has happened, latest first",
      pane("Log", html("ul", { class: "plain log" }, log)),
    ),
    sliders(story, add),
    section(
      "Mishaps",
      pane(
        "Mishaps",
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
