// What the planner says of a world: a story with its reasons, a policy, or why there is no plan.

import { go } from "./address.js";
import { button, html, pane, picture, rounded } from "./dom.js";
import { notice, quiet, row, section } from "./parts.js";

/** @param {{ add: string[], remove: string[] }} repair */
export function wordsFor({ add, remove }) {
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

/** @param {Explanation | null} explanation */
export function chainOfCauses(explanation) {
  const { causes = [], conflicting_goals: conflict = [] } = explanation ?? {};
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
  return [
    conflict.length > 0 &&
      html(
        "p",
        {},
        `These goals cannot be reached together: ${conflict.join(" ")}`,
      ),
    html("ul", { class: "plain" }, chain),
  ];
}

/** @param {Repair} repair */
function repairRow({ add, remove, edits, plan }) {
  const outcome = `gives a plan of length ${plan.length}`;
  if (edits.length > 0)
    return row(html("code", {}, edits.map(wordsForEdit).join(", ")), outcome);
  const preview = button("Preview", () =>
    go({ repair: { add, remove }, steps: undefined, at: undefined }),
  );
  return row(
    preview,
    html("code", {}, `in the problem's :init, ${wordsFor({ add, remove })}`),
    outcome,
  );
}

/** @param {PlanReport} report */
function whyUnsolvable({
  explanation,
  caveats,
  missing_motives: motives = [],
  goal_probability: chance,
  is_story,
}) {
  const repairs = explanation?.repairs ?? [];
  const lack = (
    /** @type {{ agent: string, action: string, add: string }} */ {
      agent,
      action,
      add,
    },
  ) =>
    html(
      "p",
      {},
      `${agent} has no reason for `,
      html("code", {}, action),
      ". There is a story if :init also has ",
      html("code", {}, add),
    );
  const title = is_story
    ? "This world has no story"
    : chance
      ? "No way of playing is sure to win"
      : "This task has no plan";
  return html(
    "div",
    { class: "explanation" },
    section(
      title,
      chance &&
        html("p", {}, `The best chance is ${rounded(100 * chance.value)}%.`),
      caveats.map((caveat) => html("p", {}, caveat)),
      motives.map(lack),
      chainOfCauses(explanation),
      repairs.length > 0 &&
        quiet("Each of these changes would mend it, the likeliest first:"),
      repairs.map(repairRow),
    ),
  );
}

/** @param {PlanReport} report What stands above the steps. */
export function verdictOn(report) {
  if (report.status === "unsolvable") return whyUnsolvable(report);
  if (!report.plan)
    return notice(
      `The planner found no plan: ${report.status.replaceAll("-", " ")}.`,
      true,
    );
  return (
    report.policy &&
    notice(
      "This world has chance, and a policy that is sure to win. The plan below is its play with the luckiest outcomes.",
    )
  );
}

/** @param {PlanReport} report A policy's rules, or a story's reasons. */
export function detailsOf({
  plan,
  policy,
  reasons,
  expected_cost: cost,
  picture: drawing,
}) {
  if (policy)
    return section(
      "The policy",
      quiet(
        "In each state, take the step of the first rule that holds.",
        cost && ` That costs ${rounded(cost.value)} on average.`,
      ),
      drawing && picture(drawing, "The policy as a graph"),
      pane(
        "The rules",
        policy.map((rule) => html("div", {}, html("code", {}, rule))),
      ),
    );
  if (!plan || !reasons) return null;
  const told = (/** @type {string} */ action, /** @type {number} */ at) =>
    html(
      "li",
      {},
      html("code", { class: "action" }, action),
      reasons
        .filter(({ step }) => step === at + 1)
        .map(({ agent, goal }) =>
          html("div", {}, `because ${agent} intends `, html("code", {}, goal)),
        ),
    );
  return section(
    "The story, with each character's reason",
    html("ol", { id: "story" }, plan.map(told)),
    drawing && picture(drawing, "Which step leads to which"),
  );
}
