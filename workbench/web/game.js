// A level of either game: to play, to watch others play, or to paint.

import { GAMES } from "./art.js";
import { button, html } from "./dom.js";
import { painter } from "./paint.js";
import { failure, go, header, link, notice, quiet, row } from "./parts.js";
import { playing, watching } from "./play.js";
import { ask } from "./server.js";

/**
 * @param {string} label
 * @param {[value: string, words: string][]} options
 * @param {string | undefined} chosen
 * @param {(value: string) => void} choose
 */
function chooser(label, options, chosen, choose) {
  const entries = options.map(([value, words]) =>
    html("option", { value, selected: value === chosen }, words),
  );
  const field = html(
    "select",
    { id: label, change: () => choose(field.value) },
    entries,
  );
  return html("label", {}, `${label} `, field);
}

/**
 * @param {Visit} visit
 * @param {Level} level
 * @param {string[]} personas
 */
async function others({ place, signal, catalogue }, level, personas) {
  /** @type {[string, string][]} */
  const sources = [["", "a persona"]];
  if (level.game === "zelda") {
    sources.push(["agents:", "an agent with random habits"]);
    for (const file of catalogue.agents)
      sources.push([`agents:${file}`, `an agent of ${file}`]);
    for (const folder of catalogue.studies)
      sources.push([`study:${folder}`, `a person in ${folder}`]);
  }
  const [kind, path] = (place.source ?? "").split(/:(.*)/);
  const pick = chooser("Watch", sources, place.source, (source) =>
    go({ source, who: undefined }),
  );
  try {
    /** @type {[name: string, keys: string | null][]} */
    const players = kind
      ? await ask(
          "Reading the plays",
          "players",
          { ...level, [kind]: path || undefined },
          signal,
        )
      : personas.map((name) => [name, null]);
    if (players.length === 0)
      return [row(pick), quiet("Nobody there has played this very level.")];
    const [name, known] =
      players.find(([one]) => one === place.who) ?? players[0];
    const keys =
      known ??
      (await ask(`${name} is playing`, "watch", { ...level, name }, signal));
    const who = chooser(
      "Who",
      players.map(([one]) => [one, one]),
      name,
      (chosen) => go({ who: chosen }),
    );
    return [row(pick, who), watching(level, keys, signal)];
  } catch (error) {
    return [row(pick), failure(error)];
  }
}

/** @param {Visit} visit */
export async function gameView(visit) {
  const { place, signal } = visit;
  const { game = "zelda", level: file, mode = "play" } = place;
  if (!(game in GAMES)) throw new Error("There is no such game.");
  const { text: saved, personas } = await ask(
    "Reading the level",
    "level",
    { game, level: file },
    signal,
  );
  // Paint that is not saved yet outlives a reload, and goes when the file itself changes.
  const draftKey = JSON.stringify([game, file, saved]);
  const draft = sessionStorage.getItem(draftKey);
  const level = { game, text: draft ?? saved };
  const discard = () => {
    sessionStorage.removeItem(draftKey);
    dispatchEvent(new Event("hashchange"));
  };
  const tab = (/** @type {string} */ label) =>
    link(
      label,
      { view: "game", game, level: file, mode: label.toLowerCase() },
      mode === label.toLowerCase(),
    );
  const top = header(file ?? "", ["Play", "Watch", "Paint"].map(tab));
  if (mode === "paint")
    return [
      top,
      painter(
        visit,
        level,
        (text) => sessionStorage.setItem(draftKey, text),
        discard,
      ),
    ];
  const reminder =
    draft !== null &&
    notice([
      "This is the level as you painted it. ",
      button("Discard the paint", discard),
    ]);
  return [
    top,
    reminder,
    mode === "watch"
      ? await others(visit, level, personas)
      : playing(level, signal),
  ];
}
