// A domain's tests, with the counterexample of each that fails and the repairs that would mend them.

import { addressOf } from "./address.js";
import { html } from "./dom.js";
import { later, notice, quiet, section, worldHeader } from "./parts.js";
import { ask } from "./server.js";
import { wordsFor } from "./verdict.js";

const EXAMPLE = `format = 1
domain = "domain.pddl"
problem = "problem.pddl"

[[test]]
name = "it can be won"
solvable = true`;
const VERDICTS = {
  passed: "✓ passed",
  failed: "✗ failed",
  unknown: "? not known",
};

/**
 * @param {Place} place
 * @param {TestResult} test
 */
function result(
  { domain },
  { name, status, reason, counterexample: steps, problem, file, line },
) {
  const href = addressOf({
    view: "world",
    domain,
    problem: problem ?? undefined,
    steps: steps ?? undefined,
  });
  return html(
    "li",
    { class: status },
    html("strong", {}, VERDICTS[status]),
    ` ${name} `,
    html("span", { class: "quiet" }, `${file}:${line}`),
    reason && html("p", {}, reason),
    steps && [
      html(
        "ol",
        {},
        steps.map((step) => html("li", {}, html("code", {}, step))),
      ),
      html("a", { href }, "Step through this counterexample"),
    ],
  );
}

/**
 * A fact that the problem lacks makes tests fail too, and then no action is at fault.
 * @param {Visit} visit
 * @param {TestResult[]} failed
 */
async function repairOfProblem({ place: { domain }, signal }, failed) {
  for (const problem of new Set(failed.map((test) => test.problem))) {
    /** @type {PlanReport | null} */
    const report = problem
      ? await ask("Planning", "plan", { domain, problem }, signal).catch(
          () => null,
        )
      : null;
    const [first] = report?.explanation?.repairs ?? [];
    if (first?.edits.length === 0)
      return html(
        "p",
        {},
        `${problem} has no plan. The likeliest repair is in its :init: `,
        html("code", {}, wordsFor(first)),
      );
  }
  return null;
}

/** @param {Visit} visit */
async function repairs({ place: { domain }, signal }) {
  /** @type {{ status: string, repairs: { diff: string }[] } | null} */
  const found = await ask("Looking for repairs", "repairs", { domain }, signal);
  if (!found || found.status === "sound")
    return quiet(
      "Repairs come from tests with steps that must work or must fail, and all of those pass. Add the counterexample as one, under fails.",
    );
  if (found.repairs.length === 0)
    return quiet(
      found.status === "gave-up"
        ? "None was found within the budget."
        : "No edit of preconditions and plain effects was found.",
    );
  return [
    quiet(
      "If the domain is at fault: after any one of these edits, every test with steps passes. The likeliest is first. Make it in your editor.",
    ),
    found.repairs.map(({ diff }) => html("pre", { class: "diff" }, diff)),
  ];
}

/** @param {Visit} visit */
async function results(visit) {
  const { place, signal } = visit;
  /** @type {TestResult[]} */
  const tests = await ask(
    "Running the tests",
    "tests",
    { domain: place.domain },
    signal,
  );
  if (tests.length === 0)
    return [
      html(
        "p",
        {},
        "This domain has no tests. Put a tests.toml like this beside it:",
      ),
      html("pre", {}, EXAMPLE),
    ];
  const withStatus = (/** @type {string} */ wanted) =>
    tests.filter(({ status }) => status === wanted);
  const [failed, unknown, passed] = ["failed", "unknown", "passed"].map(
    withStatus,
  );
  return html(
    "div",
    { class: "stack" },
    notice(
      `${passed.length} passed, ${failed.length} failed, ${unknown.length} not known.`,
      failed.length > 0,
    ),
    html(
      "ul",
      { class: "plain tests" },
      [...failed, ...unknown, ...passed].map((test) => result(place, test)),
    ),
    failed.length > 0 &&
      section(
        "Repairs",
        later(repairOfProblem(visit, failed)),
        later(repairs(visit)),
      ),
  );
}

/** @param {Visit} visit */
export async function testsView(visit) {
  return [worldHeader(visit), later(results(visit))];
}
