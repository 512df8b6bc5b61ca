// A level of either game: to play, to watch others play, or to paint.

import { go, link } from "./address.js";
import { GAMES, artOf } from "./art.js";
import { html } from "./dom.js";
import { Paint, painter } from "./paint.js";
import { failure, header, notice, quiet, row } from "./parts.js";
import { playing, watching } from "./play.js";
import { saver } from "./saver.js";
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

/**
 * @param {Visit} visit
 * @param {Level["game"]} game
 * @param {Paint} paint
 * @param {string} saved
 */
function painting({ place, signal, catalogue }, game, paint, saved) {
  const art = artOf(game);
  const { blank, solid } = art;
  const isZelda = game === "zelda";
  /** @type {import("./paint.js").Easel["growths"]} */
  const growths = {
    Wider: (rows) =>
      rows.map(
        (marks) =>
          marks + (marks.endsWith(solid) && !isZelda ? solid : blank).repeat(5),
      ),
    Taller: (rows) =>
      rows.toSpliced(
        isZelda ? rows.length : 0,
        0,
        blank.repeat(rows[0].length),
      ),
  };
  /** @type {import("./paint.js").Easel["judge"]} */
  const judge = async (text, signal) => {
    const {
      can_be_won: canBeWon,
      words,
      troubles,
    } = await ask(
      "Judging the level",
      "judge",
      { game, text, agents: place.source },
      signal,
    );
    const refusal =
      canBeWon === false
        ? "It cannot be won: "
        : "It is not known whether it can be won: ";
    return {
      words: notice(
        [html("strong", {}, canBeWon ? "It can be won. " : refusal), words],
        !canBeWon,
      ),
      troubles,
    };
  };
  /** @type {[string, string][]} */
  const habits = ["", ...catalogue.agents].map((file) => [
    file,
    file || "random habits",
  ]);
  const file = place.level ?? "";
  const name = `${file.replace(/\.\w+$/, "")}.txt`;
  /** @type {import("./paint.js").Easel["saving"]} */
  const saving = (text, onSaved) => [
    saver(
      "Save the level",
      "save-level",
      name,
      () => ({ game, text: text() }),
      { onSaved },
    ),
    isZelda &&
      row(
        chooser("Agents", habits, place.source, (source) =>
          go({ source: source || undefined }),
        ),
      ),
  ];
  return painter({ art, paint, saved, growths, judge, saving }, signal);
}

/** @param {Visit} visit */
export async function gameView(visit) {
  const { place, signal } = visit;
  const { game = "zelda", level: file, mode = "play" } = place;
  if (!(game in GAMES)) throw new Error("There is no such game.");
  const paint = new Paint([game, file]);
  const read = (/** @type {object} */ level) =>
    ask("Reading the level", "level", { game, ...level }, signal);
  // Paint outlives even a file that has gone or no longer reads.
  const { text: saved, personas } = await read({ level: file }).catch(
    (error) => {
      if (paint.unsaved === undefined || signal.aborted) throw error;
      return { text: paint.top?.base, personas: [] };
    },
  );
  const tab = (/** @type {string} */ label) =>
    link(
      label,
      { view: "game", game, level: file, mode: label.toLowerCase() },
      mode === label.toLowerCase(),
    );
  const top = header(file ?? "", ["Play", "Watch", "Paint"].map(tab));
  if (mode === "paint") return [top, painting(visit, game, paint, saved)];
  const level = { game, text: paint.over(saved).text };
  return [
    top,
    paint.reminder(saved),
    mode === "watch"
      ? await others(visit, level, personas)
      : playing(level, signal),
  ];
}
