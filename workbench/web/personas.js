// All personas of a world on one timeline, and the steps at which they would part ways.

import { note } from "./address.js";
import { button, html } from "./dom.js";
import {
  briefly,
  later,
  notice,
  quiet,
  row,
  section,
  worldHeader,
  worldOf,
} from "./parts.js";
import { saver } from "./saver.js";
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

/** @param {Replay} replay */
function unfinished({ tracks }) {
  const names = tracks
    .filter(({ ending }) => ending !== "end")
    .map(({ title }) => title);
  return (
    names.length > 0 &&
    notice(
      `Not finished by ${names.join(", ")}. The tab World says whether the goal can be reached at all.`,
      true,
    )
  );
}

/** @param {Visit} visit */
async function starter({ place, signal }) {
  const text = await ask(
    "Reading the world",
    "starter-personas",
    worldOf(place),
    signal,
  );
  const name = (place.problem ?? "").replace(/[^/]*$/, "personas.toml");
  return section(
    "This world has no personas",
    html(
      "p",
      {},
      "A persona is a kind of player. They play as soon as a personas.toml stands beside the problem. This one will do to start from:",
    ),
    saver("Save these personas", "save-personas", name, () => ({ text })),
    html("pre", {}, text),
  );
}

/** @param {Visit} visit */
export async function personasView(visit) {
  const { place, signal, isTiles } = visit;
  if (!place.personas && !place.fitted && !place.space && !isTiles)
    return [worldHeader(visit), await starter(visit)];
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
      if (!signal.aborted) note({ at, persona });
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
      divergences.replaceChildren();
      later(rows, divergences);
    };
    const chosen = Math.max(
      0,
      replay.tracks.findIndex(({ title }) => title === place.persona),
    );
    const plays = viewer(replay, { chosen, onMove });
    plays.go(place.at ?? Infinity);
    return html(
      "div",
      { class: "stack" },
      unfinished(replay),
      plays.element,
      divergences,
    );
  };
  const plays = showPlays();
  const element = later(plays);
  await briefly(plays);
  const painted =
    place.map !== undefined && notice("They play the map as you painted it.");
  return [worldHeader(visit), painted, element];
}
