// Steps through some plays of one world on one timeline. The studio and the reports both use it.

import { button, colourOf, fill, html, picture, rounded, svg } from "./dom.js";
import { worldMap } from "./map.js";

const STEP_MILLISECONDS = 450;
const CHART = [260, 110];

/**
 * @param {Track[]} tracks
 * @param {number} length
 */
function utilityChart(tracks, length) {
  const all = tracks.flatMap((track) => track.utilities);
  const [low, high] = [
    all.reduce((a, b) => Math.min(a, b), 0),
    all.reduce((a, b) => Math.max(a, b), 0),
  ];
  const x = (/** @type {number} */ time) =>
    44 + ((CHART[0] - 52) * time) / Math.max(length, 1);
  const y = (/** @type {number} */ value) =>
    10 + ((CHART[1] - 20) * (high - value)) / (high - low || 1);
  const cursor = svg("path", { class: "link" });
  const element = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${CHART.join(" ")}`,
      role: "img",
      "aria-label": "Each persona's utility, step by step",
    },
    [...new Set([low, high])].map((value) =>
      svg("text", { x: 38, y: y(value) + 4 }, rounded(value)),
    ),
    cursor,
    tracks.map(({ utilities }, track) => {
      const points = utilities
        .map((value, time) => `${x(time)},${y(value)}`)
        .join(" ");
      return svg("polyline", { points, stroke: colourOf(track) });
    }),
  );
  return {
    element,
    show: (/** @type {number} */ time) =>
      cursor.setAttribute("d", `M${x(time)} 0V${CHART[1]}`),
  };
}

/** @param {Step | undefined} step */
function changes(step) {
  if (!step) return html("p", { class: "quiet" }, "At the start.");
  return [
    html("p", {}, html("code", { class: "action" }, step.action)),
    html(
      "ul",
      { class: "changes" },
      step.removed.map((fact) => html("li", { class: "removed" }, `− ${fact}`)),
      step.added.map((fact) => html("li", { class: "added" }, `+ ${fact}`)),
    ),
  ];
}

/**
 * @param {Replay} replay
 * @param {{ time?: number, chosen?: number, onMove?: (time: number, chosen: number) => void }} options
 */
export function viewer(
  { scene, tracks, picture: drawing },
  { time = Infinity, chosen = 0, onMove } = {},
) {
  const length = Math.max(0, ...tracks.map((track) => track.steps.length));
  const hasPersonas = tracks.some((track) => track.utilities.length > 0);
  const map = scene && worldMap(scene, tracks);
  const chart = hasPersonas && utilityChart(tracks, length);
  const slider = html("input", {
    type: "range",
    max: length,
    id: "timeline",
    "aria-label": "Step",
    input: () => go(slider.valueAsNumber),
  });
  const counter = html("output", { class: "counter" });
  const detail = html("div", {
    class: "detail",
    "aria-live": "polite",
    tabindex: 0,
    role: "group",
    "aria-label": "What the step changed",
  });
  const cells = tracks.map(() => ({
    action: html("td"),
    utility: html("td", { class: "number" }),
  }));
  const choosers = tracks.map((track, at) => {
    const badge = html(
      "span",
      { class: "badge", style: { background: colourOf(at) } },
      at + 1,
    );
    return button([badge, track.title], () => go(time, at), {
      class: "chooser",
      id: `track-${at}`,
    });
  });
  const list = html("ol", {
    class: "steps",
    tabindex: 0,
    "aria-label": "The steps",
  });
  let timer = 0;
  let listed = -1;

  const centre = () => {
    const now = list.querySelector(".now");
    if (now instanceof HTMLElement)
      list.scrollTop = now.offsetTop - list.clientHeight / 2;
  };
  // The list has no size until it is on the page.
  new ResizeObserver(centre).observe(list);

  const stop = () => {
    clearInterval(timer);
    timer = 0;
    player.textContent = "Play";
  };
  const player = button("Play", () => {
    if (timer) return stop();
    if (time === length) go(0);
    player.textContent = "Pause";
    timer = setInterval(
      () => (time < length && player.isConnected ? go(time + 1) : stop()),
      STEP_MILLISECONDS,
    );
  });

  function draw() {
    slider.value = String(time);
    counter.value = `${time} of ${length}`;
    map?.show(chosen, time);
    if (chart) chart.show(time);
    tracks.forEach(({ steps, utilities, ending }, at) => {
      const after =
        ending === "end"
          ? "has finished"
          : `stopped at a ${ending?.replace("-", " ")}`;
      fill(
        cells[at].action,
        time > steps.length
          ? html("span", { class: "quiet" }, after)
          : html("code", {}, steps[time - 1]?.action),
      );
      fill(
        cells[at].utility,
        hasPersonas && rounded(utilities[Math.min(time, steps.length)]),
      );
      choosers[at].setAttribute("aria-pressed", String(at === chosen));
    });
    const steps = tracks[chosen]?.steps ?? [];
    fill(detail, changes(steps[Math.min(time, steps.length) - 1]));
    if (listed !== chosen) {
      fill(
        list,
        steps.map(({ action }, at) =>
          html("li", { click: () => go(at + 1) }, action),
        ),
      );
      listed = chosen;
    }
    list.querySelector(".now")?.removeAttribute("class");
    const now = list.children[Math.min(time, steps.length) - 1];
    now?.setAttribute("class", "now");
    centre();
  }

  /** @param {number} to */
  function go(to, track = chosen) {
    time = Math.max(0, Math.min(to, length));
    chosen = track;
    draw();
    onMove?.(time, chosen);
  }

  time = Math.min(time, length);
  draw();
  const back = button("◀", () => go(time - 1), {
    "aria-label": "A step back",
    id: "back",
  });
  const on = button("▶", () => go(time + 1), {
    "aria-label": "A step on",
    id: "on",
  });
  const rows = choosers.map((chooser, at) =>
    html(
      "tr",
      {},
      html("td", {}, chooser),
      cells[at].action,
      cells[at].utility,
    ),
  );
  const heads = html(
    "tr",
    {},
    html("th", {}, "Persona"),
    html("th", {}, "This step"),
    html("th", { class: "number" }, "Utility"),
  );
  const element = html(
    "div",
    { class: "viewer", id: "viewer" },
    drawing && picture(drawing, "Each route on the map"),
    html(
      "div",
      { class: map ? "stage" : "stage bare" },
      map?.element,
      html("div", { class: "side" }, list, detail),
    ),
    html("div", { class: "timeline" }, player, back, on, slider, counter),
    chart &&
      html(
        "div",
        { class: "cast" },
        html("table", {}, heads, rows),
        chart.element,
      ),
  );
  return { element, go };
}
