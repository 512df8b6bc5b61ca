// An evolution to watch. The page holds all its scores, so it goes on after a reload or a failed request.

import { link } from "./address.js";
import { button, fill, html, pane, svg } from "./dom.js";
import { draft } from "./drafts.js";
import { failure, quiet, row, section } from "./parts.js";
import { send } from "./server.js";

const MOST_GENERATIONS = 200;
const MOST_LISTED = 200;

/** @typedef {{ genome: string, fitness: number }} Scored */
/** @typedef {{ seed: number, generations: Scored[][], isRunning: boolean }} Progress */

class Evolution {
  /** @type {AbortController | null} */
  running = null;
  /** @type {Child} */
  fault = null;
  redraw = () => {};

  /** @param {string} space */
  constructor(space) {
    this.space = space;
    this.stored = draft(
      ["evolution", space],
      /** @type {Progress} */ ({ seed: 1, generations: [], isRunning: false }),
    );
    this.progress = this.stored.get();
    if (this.progress.isRunning) this.run();
  }

  /** @param {Partial<Progress>} changes */
  update(changes) {
    this.stored.set(Object.assign(this.progress, changes));
    this.redraw();
  }

  async run() {
    const running = (this.running = new AbortController());
    const { seed, generations } = this.progress;
    this.fault = null;
    try {
      while (generations.length < MOST_GENERATIONS) {
        this.update({ isRunning: true });
        const scores = generations.map((worlds) =>
          worlds.map((world) => world.fitness),
        );
        generations.push(
          await send(
            "evolve",
            { space: this.space, seed, scores },
            running.signal,
          ),
        );
      }
    } catch (error) {
      // A reload also ends the request, and the next page then goes on.
      if (!running.signal.aborted) {
        this.running = null;
        this.fault = failure(error, () => this.run());
        return this.redraw();
      }
    }
    this.running = null;
    this.update({ isRunning: false });
  }
}

/** @type {Map<string, Evolution>} They outlive the view, so that their worlds can be opened while they run. */
const evolutions = new Map();

/** @param {Scored[][]} generations */
function curveOf(generations) {
  let best = 0;
  const point = (/** @type {Scored[]} */ found, /** @type {number} */ at) => {
    best = Math.max(best, ...found.map((world) => world.fitness));
    return `${(360 * at) / Math.max(generations.length - 1, 1)},${58 - 56 * best}`;
  };
  return generations.map(point).join(" ");
}

/** @param {string} space */
export function evolutionPanel(space) {
  const evolution = evolutions.get(space) ?? new Evolution(space);
  evolutions.set(space, evolution);
  const seed = html("input", {
    type: "number",
    min: 0,
    id: "seed",
    value: evolution.progress.seed,
    change: () =>
      evolution.update({ seed: Math.abs(Math.trunc(seed.valueAsNumber)) || 0 }),
  });
  const control = button(
    "",
    () => (evolution.running ? evolution.running.abort() : evolution.run()),
    { class: "main", id: "evolve" },
  );
  const clear = button(
    "Clear",
    () =>
      confirm("Forget the worlds of this evolution?") &&
      evolution.update({ generations: [] }),
    { id: "clear" },
  );
  const state = html("p", { class: "quiet", id: "generation" });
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
  const list = pane("Evolved worlds");
  const fault = html("div");
  const entry = (/** @type {Scored} */ { genome, fitness }) =>
    html(
      "div",
      {},
      `${fitness.toFixed(2)} `,
      link(html("code", {}, genome || "(base)"), {
        view: "space",
        space,
        genome,
      }),
    );

  evolution.redraw = () => {
    const { generations } = evolution.progress;
    const worlds = generations.flat().sort((a, b) => b.fitness - a.fitness);
    const label = evolution.running
      ? "Stop"
      : generations.length > 0
        ? "Go on"
        : "Start";
    if (control.textContent !== label) control.textContent = label;
    control.ariaDisabled = String(generations.length >= MOST_GENERATIONS);
    clear.ariaDisabled = String(
      evolution.running !== null || generations.length === 0,
    );
    seed.disabled = evolution.running !== null || generations.length > 0;
    state.textContent =
      generations.length > 0
        ? `Generation ${generations.length} of at most ${MOST_GENERATIONS}, ${worlds.length} worlds`
        : "Not started.";
    curve.setAttribute("points", curveOf(generations));
    fill(fault, evolution.fault);
    // A link that is replaced between the press and the release takes no click.
    if (!evolution.running || !list.matches(":hover, :focus-within"))
      fill(list, worlds.slice(0, MOST_LISTED).map(entry));
  };
  evolution.redraw();
  return section(
    "Evolution",
    quiet(
      "It seeks worlds that every persona finishes, each in its own way. Their fitness is the proved disagreement, and their names have a letter for each gene.",
    ),
    row(control, clear, html("label", {}, "Seed ", seed)),
    state,
    chart,
    list,
    fault,
  );
}
