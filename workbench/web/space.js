// A space: genes to switch, the world that they make, and an evolution to watch.

import { button, fill, html, svg } from "./dom.js";
import {
  failure,
  go,
  later,
  link,
  note,
  quiet,
  row,
  saver,
  section,
  worldHeader,
} from "./parts.js";
import { ask, send } from "./server.js";
import { viewer } from "./viewer.js";

const MOST_GENERATIONS = 200;

/** @typedef {{ name: string, about: string, count: number, places: string[] }} Gene */
/** @typedef {{ genome: string, fitness: number }} Scored */
/** @typedef {{ mean: number | null, lower: number, upper: number }} Share */

/** The last evolution. It outlives the view, so that its worlds can be opened while it runs. */
const evolution = {
  space: "",
  seed: 1,
  /** @type {Scored[][]} */
  generations: [],
  /** @type {AbortController | null} */
  running: null,
  /** @type {Child} */
  fault: null,
  redraw() {},
};

/**
 * @param {Gene[]} genes
 * @param {string[]} words The genome, as in `coin@forest*2`.
 * @param {Visit} visit
 */
function switches(genes, words, { place, signal }) {
  const counts = new Map(
    words
      .map((word) => word.split("*"))
      .map(([placed, count = "1"]) => [placed, Number(count)]),
  );
  const objection = html("div", { role: "status" });
  const change = (/** @type {object} */ request) =>
    send(
      "genes",
      { space: place.space, genome: place.genome, ...request },
      signal,
    ).then(
      ({ genome }) => go({ genome }),
      (error) => fill(objection, failure(error)),
    );
  const counter = (/** @type {string} */ placed, /** @type {number} */ max) => {
    const set = () => {
      const wanted = new Map(counts).set(placed, field.valueAsNumber || 0);
      change({
        genome: [...wanted]
          .map(([word, count]) => `${word}*${count}`)
          .join(","),
      });
    };
    const field = html("input", {
      type: "number",
      min: 0,
      max,
      value: counts.get(placed) ?? 0,
      id: `count-${placed}`,
      change: set,
    });
    return html(
      "label",
      { class: "gene placed" },
      placed.includes("@") ? `in ${placed.split("@")[1]}` : "copies",
      field,
    );
  };
  const rows = genes.map(({ name, about, count, places }, flip) => {
    const isOn = [...counts.keys()].some(
      (placed) => placed.split("@")[0] === name,
    );
    const box = html("input", {
      type: "checkbox",
      checked: isOn,
      id: `gene-${name}`,
      change: () => change({ flip }),
    });
    const counted =
      places.length > 0
        ? places.map((where) => `${name}@${where}`)
        : count > 1
          ? [name]
          : [];
    return [
      html("div", {}, html("label", { title: about }, box, ` ${name}`)),
      isOn && counted.map((placed) => counter(placed, count)),
    ];
  });
  return section(
    "Genes",
    objection,
    html("div", { class: "tall", id: "genes" }, rows),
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

/** @param {string} space */
async function evolve(space) {
  const running = new AbortController();
  Object.assign(evolution, { space, generations: [], running, fault: null });
  const { generations, seed } = evolution;
  try {
    while (generations.length < MOST_GENERATIONS) {
      evolution.redraw();
      const scores = generations.map((worlds) =>
        worlds.map((world) => world.fitness),
      );
      generations.push(
        await send("evolve", { space, seed, scores }, running.signal),
      );
    }
  } catch (error) {
    if (!running.signal.aborted) evolution.fault = failure(error);
  }
  evolution.running = null;
  evolution.redraw();
}

/** @param {string} space */
function evolutionPanel(space) {
  const seed = html("input", {
    type: "number",
    min: 0,
    value: evolution.seed,
    change: () =>
      (evolution.seed = Math.abs(Math.trunc(seed.valueAsNumber)) || 0),
  });
  const control = button(
    "",
    () => (evolution.running ? evolution.running.abort() : evolve(space)),
    { class: "main", id: "evolve" },
  );
  const state = html("span", { class: "quiet", id: "generation" });
  const curve = svg("polyline", { stroke: "#0072b2" });
  const chart = svg(
    "svg",
    {
      class: "chart",
      viewBox: "0 0 360 60",
      role: "img",
      "aria-label": "The best fitness in each generation",
    },
    curve,
  );
  const list = html("div", { class: "scroll" });
  evolution.redraw = () => {
    const generations = evolution.space === space ? evolution.generations : [];
    const worlds = generations.flat().sort((a, b) => b.fitness - a.fitness);
    control.textContent = evolution.running ? "Stop" : "Start";
    state.textContent =
      generations.length > 0
        ? `Generation ${generations.length}, ${worlds.length} worlds`
        : "";
    let best = 0;
    const points = generations.map((found, at) => {
      best = Math.max(best, ...found.map((world) => world.fitness));
      return `${(360 * at) / Math.max(generations.length - 1, 1)},${58 - 56 * best}`;
    });
    curve.setAttribute("points", points.join(" "));
    chart.style.display = generations.length > 1 ? "" : "none";
    // While it runs, a long list would only flicker.
    const listed = worlds.slice(0, evolution.running ? 8 : undefined);
    const entry = (/** @type {Scored} */ { genome, fitness }) =>
      html(
        "div",
        {},
        `${fitness.toFixed(2)} `,
        link(html("code", {}, genome), { view: "space", space, genome }),
      );
    fill(list, evolution.fault, listed.map(entry));
  };
  evolution.redraw();
  const about = quiet(
    "It seeks the most proved disagreement, in worlds that all finish.",
  );
  return section(
    "Evolution",
    about,
    row(control, html("label", {}, "Seed ", seed), state),
    chart,
    list,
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
        html("div", { class: "scroll" }, table),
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
  await Promise.race([
    outcome.catch(() => null),
    new Promise((resume) => setTimeout(resume, 300)),
  ]);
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
    worldHeader(place),
    html(
      "div",
      { class: "split" },
      switches(genes, words, visit),
      html("div", {}, plays, panels),
    ),
  ];
}
