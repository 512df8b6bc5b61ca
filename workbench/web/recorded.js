// A person's play of a world: to save, to compare with the personas, and to fit a persona to.

import { link } from "./address.js";
import { button, html } from "./dom.js";
import { later, quiet, row, section, worldOf } from "./parts.js";
import { saver } from "./saver.js";
import { ask } from "./server.js";

/** @typedef {{ steps: number, agree_lower: Record<string, number>, agree_upper: Record<string, number> }} Comparison */

/** @param {Comparison} comparison */
function comparisonTable({ steps, agree_lower: lower, agree_upper: upper }) {
  const line = (/** @type {string} */ persona) => {
    const count =
      lower[persona] < upper[persona]
        ? `${lower[persona]} to ${upper[persona]}`
        : lower[persona];
    return html(
      "tr",
      {},
      html("td", {}, persona),
      html("td", { class: "number" }, `${count} of ${steps}`),
    );
  };
  const heads = html(
    "tr",
    {},
    html("th", {}, "Persona"),
    html("th", { class: "number" }, "Your steps that it would take too"),
  );
  return html(
    "table",
    {},
    html(
      "caption",
      { class: "quiet" },
      "A step counts if no other is better for the persona. Its own route may take another that is as good.",
    ),
    heads,
    Object.keys(lower)
      .sort((a, b) => lower[b] - lower[a])
      .map(line),
  );
}

/** @type {Map<string, "compare" | "fit">} What was last asked of each play. Saving shows the view anew, and the answer stays. */
const asked = new Map();

/**
 * @param {Visit} visit
 * @param {string[]} steps
 */
export function recordedPlay({ place, signal }, steps) {
  const { domain, problem, space, genome } = place;
  const play = { ...worldOf(place), steps };
  const answer = html("div", { "aria-live": "polite", id: "likeness" });
  const answers = {
    compare: () =>
      ask("Comparing your play", "compare-play", play, signal).then(
        comparisonTable,
      ),
    async fit() {
      const { words, file } = await ask(
        "Fitting a persona",
        "fit-play",
        play,
        signal,
      );
      return [
        quiet(
          "The weights that explain your play best, and how far it determines them.",
        ),
        html("pre", { tabindex: 0, class: "table" }, words),
        saver(
          "Save the persona",
          "save-personas",
          "fitted.toml",
          () => ({
            text: file,
          }),
          {
            next: (fitted) =>
              link("Watch it play", {
                view: "personas",
                domain,
                problem,
                space,
                genome,
                fitted,
              }),
          },
        ),
      ];
    },
  };
  const show = (/** @type {"compare" | "fit"} */ what) => {
    asked.set(JSON.stringify(play), what);
    later(answers[what](), answer);
  };
  const last = asked.get(JSON.stringify(play));
  if (last) show(last);
  const disabled = steps.length === 0;
  const element = section(
    "Your play",
    row(
      button("Compare with the personas", () => show("compare"), {
        disabled,
        id: "compare",
      }),
      button("Fit a persona", () => show("fit"), { disabled, id: "fit" }),
    ),
    saver("Save this play", "save-steps", "my-play.plan", () => play),
    answer,
  );
  element.className = "wide";
  return element;
}
