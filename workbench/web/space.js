// A space: genes to switch, and the world that they make.

import { currentPlace, go, note } from "./address.js";
import { fill, html, pane } from "./dom.js";
import { evolutionPanel } from "./evolution.js";
import {
  briefly,
  failure,
  later,
  quiet,
  section,
  worldHeader,
} from "./parts.js";
import { saver } from "./saver.js";
import { ask, send } from "./server.js";
import { viewer } from "./viewer.js";

/** @typedef {{ name: string, about: string, count: number, places: string[] }} Gene */
/** @typedef {{ mean: number | null, lower: number, upper: number }} Share */

/** The changes of genes that are under way. Each builds on the one before, however fast they come. */
let changing = Promise.resolve();
let waiting = 0;

/**
 * @param {string | undefined} space
 * @param {{ flip: number } | { placed: string, count: number }} change
 * @param {HTMLElement} objection
 */
function changeGenes(space, change, objection) {
  const isShown = () =>
    currentPlace().view === "space" && currentPlace().space === space;
  waiting++;
  changing = changing.then(async () => {
    try {
      const { genome } = await send("genes", {
        space,
        genome: currentPlace().genome,
        ...change,
      });
      // Showing it before the last would undo the ticks that still wait.
      if (isShown()) (waiting > 1 ? note : go)({ genome });
    } catch (error) {
      fill(objection, failure(error));
    }
    waiting--;
  });
}

/**
 * @param {Gene[]} genes
 * @param {string[]} words The genome, as in `coin@forest*2`.
 * @param {Visit} visit
 */
function switches(genes, words, { place }) {
  const counts = new Map(
    words
      .map((word) => word.split("*"))
      .map(([placed, count = "1"]) => [placed, Number(count)]),
  );
  const objection = html("div", { role: "status" });
  const counter = (/** @type {string} */ placed, /** @type {number} */ max) => {
    const field = html("input", {
      type: "number",
      min: 0,
      max,
      value: counts.get(placed) ?? 0,
      id: `count-${placed}`,
      change: () =>
        changeGenes(
          place.space,
          { placed, count: Math.max(0, Math.trunc(field.valueAsNumber)) || 0 },
          objection,
        ),
    });
    return html(
      "label",
      { class: "gene placed" },
      placed.includes("@") ? `in ${placed.split("@")[1]}` : "copies",
      field,
    );
  };
  const rows = genes.map(({ name, about, count, places }, flip) => {
    const box = html("input", {
      type: "checkbox",
      checked: [...counts.keys()].some(
        (placed) => placed.split("@")[0] === name,
      ),
      id: `gene-${name}`,
      change: () => changeGenes(place.space, { flip }, objection),
    });
    const counted =
      places.length > 0
        ? places.map((where) => `${name}@${where}`)
        : count > 1
          ? [name]
          : [];
    // The counts are there even for a gene that is off, so that no tick moves the boxes below it.
    return [
      html("div", {}, html("label", { title: about }, box, ` ${name}`)),
      counted.map((placed) => counter(placed, count)),
    ];
  });
  return section(
    "Genes",
    html("div", { class: "tall" }, pane("Genes", rows)),
    objection,
  );
}

/**
 * A share that is not proved is given as the range in which it lies.
 * @param {Share} share
 * @param {number} decimals
 */
function percent({ mean, lower, upper }, decimals) {
  if (mean === null) return "–";
  const [low, high] = [lower, upper].map((end) =>
    (100 * end).toFixed(decimals),
  );
  return lower < upper ? `${low} to ${high}%` : `${low}%`;
}

/**
 * @param {string[]} names
 * @param {Share[][]} matrix
 */
function agreementTable(names, matrix) {
  const cell = (/** @type {Share} */ share) => {
    const style = {
      background: `rgb(0 114 178 / ${0.35 * (1 - (share.mean ?? 1))})`,
    };
    return html("td", { class: "number", style }, percent(share, 0));
  };
  const heads = html(
    "tr",
    {},
    html("th", {}, "Steps of"),
    names.map((name, at) =>
      html("th", { class: "number", title: name }, at + 1),
    ),
  );
  return html(
    "table",
    {},
    heads,
    matrix.map((shares, at) =>
      html(
        "tr",
        {},
        html("td", {}, `${at + 1} ${names[at]}`),
        shares.map(cell),
      ),
    ),
  );
}

/** @param {Visit} visit */
export async function spaceView(visit) {
  const { place, signal } = visit;
  const world = { space: place.space, genome: place.genome };
  const composing = ask("The personas are playing", "compose", world, signal);
  const outcome = composing.then(({ replay, matrix, agreement, caveats }) => {
    const plays = viewer(replay, {
      time: place.at,
      onMove: (at) => note({ at }),
    });
    const title =
      agreement.mean === null
        ? "No agreement to show"
        : `Agreement: ${percent(agreement, 1)}`;
    const table = agreementTable(
      replay.tracks.map((/** @type {Track} */ track) => track.title),
      matrix,
    );
    return {
      plays: plays.element,
      agreement: section(
        title,
        quiet(
          "How often each column's persona would take the steps of each row's.",
        ),
        pane("Agreement", table),
        caveats.map((/** @type {string} */ caveat) => quiet(caveat)),
      ),
    };
  });
  const plays = later(outcome.then((parts) => parts.plays));
  const agreement = later(
    outcome.then(
      (parts) => parts.agreement,
      () => null,
    ),
  );
  const { genes, words } = await ask(
    "Reading the space",
    "genes",
    world,
    signal,
  );
  // The old routes stay for a moment, so that a quick answer replaces them without a gap.
  await briefly(outcome);
  const save = section(
    "Save as PDDL",
    saver("Save", "save-world", "saved-world", () => world),
  );
  const panels = html(
    "div",
    { class: "columns" },
    html("div", { class: "stack" }, agreement, save),
    evolutionPanel(place.space ?? ""),
  );
  return [
    worldHeader(visit),
    html(
      "div",
      { class: "split" },
      switches(genes, words, visit),
      html("div", {}, plays, panels),
    ),
  ];
}
