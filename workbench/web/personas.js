// All personas of a world on one timeline, and the steps at which they would part ways.

import { button, html } from "./dom.js";
import {
  later,
  note,
  quiet,
  row,
  section,
  worldHeader,
  worldOf,
} from "./parts.js";
import { ask } from "./server.js";
import { viewer } from "./viewer.js";

/** @typedef {{ persona: string, steps: { step: number, rather: string }[] | null }} Divergences */

/**
 * @param {Divergences} divergences
 * @param {(time: number) => void} jump
 */
function partingRow({ persona, steps }, jump) {
  const said = html("span", { class: "quiet", "aria-live": "polite" });
  const jumps = steps?.map(({ step, rather }) => {
    const click = () => {
      jump(step + 1);
      said.textContent = `would rather take ${rather}`;
    };
    return button(step + 1, click, {
      title: `It would rather take ${rather}`,
      "aria-label": `${persona} parts at step ${step + 1}`,
    });
  });
  const none = !steps
    ? "This world is too large to tell."
    : steps.length === 0 && "It would take every step too.";
  return html(
    "tr",
    {},
    html("td", {}, persona),
    html("td", { style: { maxWidth: "none" } }, row(jumps, none, said)),
  );
}

/** @param {Visit} visit */
export async function personasView({ place, signal }) {
  const divergences = html("div");
  const showPlays = async () => {
    /** @type {Replay} */
    const replay = await ask(
      "The personas are playing",
      "personas",
      worldOf(place),
      signal,
    );
    let shown = -1;
    const onMove = (/** @type {number} */ at, /** @type {number} */ chosen) => {
      const persona = replay.tracks[chosen].title;
      note({ at, persona });
      if (chosen === shown) return;
      shown = chosen;
      const rows = ask(
        "Comparing the personas",
        "divergences",
        { ...worldOf(place), persona },
        signal,
      ).then((/** @type {Divergences[]} */ all) =>
        section(
          `Where the others would part ways with ${persona}`,
          quiet(
            "At these steps of its play, each would lose utility by doing the same.",
          ),
          html(
            "table",
            {},
            all.map((one) => partingRow(one, plays.go)),
          ),
        ),
      );
      divergences.replaceChildren(later(rows));
    };
    const chosen = Math.max(
      0,
      replay.tracks.findIndex(({ title }) => title === place.persona),
    );
    const plays = viewer(replay, { chosen, onMove });
    plays.go(place.at ?? Infinity);
    return html("div", { class: "stack" }, plays.element, divergences);
  };
  return [worldHeader(place), later(showPlays())];
}
