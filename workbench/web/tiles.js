// A tile world, to play on its board and to paint.

import { currentPlace, go } from "./address.js";
import { legend, penOf } from "./art.js";
import { button, fill, html, pane, rounded } from "./dom.js";
import { ARROWS, Paint, painter } from "./paint.js";
import {
  failure,
  notice,
  quiet,
  row,
  section,
  worldHeader,
  worldOf,
} from "./parts.js";
import { recordedPlay } from "./recorded.js";
import { saver } from "./saver.js";
import { ask, send } from "./server.js";
import { verdictOn } from "./verdict.js";

const TILE = 30;

/** @param {Place} place */
const paintOn = ({ domain, problem }) => new Paint([domain, problem]);

/** @param {Place} place The map as it is painted, unless that is saved. */
export const paintedMap = (place) => paintOn(place).unsaved;

/**
 * @param {Legend} legend
 * @returns {Art}
 */
function artFor({ kinds, floor, start }) {
  const byMark = new Map(kinds.map((kind) => [kind.mark, kind]));
  /** @type {Art["draw"]} */
  const draw = (pen, rows, scale) => {
    pen.resetTransform();
    Object.assign(pen, {
      fillStyle: "#f4f1ea",
      font: "15px system-ui",
      textAlign: "center",
    });
    pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
    pen.scale(scale, scale);
    rows.forEach((marks, line) =>
      [...marks].forEach((mark, column) => {
        const kind = byMark.get(mark);
        if (!kind || mark === floor) return;
        const [x, y] = [column * TILE, line * TILE];
        pen.fillStyle = kind.colour;
        if (kind.is_solid) return pen.fillRect(x, y, TILE, TILE);
        pen.beginPath();
        pen.arc(x + TILE / 2, y + TILE / 2, 0.38 * TILE, 0, 2 * Math.PI);
        pen.fill();
        pen.fillStyle = "#1d2329";
        pen.fillText(mark, x + TILE / 2, y + TILE / 2 + 5);
      }),
    );
  };
  const brushes = Object.fromEntries(
    kinds.map(({ mark, name }) => [mark, name]),
  );
  return {
    tile: TILE,
    brushes,
    blank: floor,
    solid: kinds.find((kind) => kind.is_solid)?.mark ?? floor,
    start,
    draw,
  };
}

/**
 * The legend, with the file's map.
 * @param {Visit} visit
 * @returns {Promise<Legend>}
 */
const legendOf = ({ place: { domain, problem }, signal }) =>
  ask("Reading the map", "legend", { domain, problem }, signal);

/** @param {Visit} visit */
export async function tilePaintView(visit) {
  const { place, signal, catalogue } = visit;
  const { domain, problem = "" } = place;
  const found = await legendOf(visit);
  const art = artFor(found);
  /** @type {import("./paint.js").Easel["growths"]} */
  const growths = {
    Wider: (rows) => rows.map((marks) => marks + art.blank),
    Taller: (rows) => [...rows, art.blank.repeat([...rows[0]].length)],
  };
  /** @type {import("./paint.js").Easel["judge"]} */
  const judge = async (map, signal) => {
    /** @type {PlanReport} */
    const report = await ask(
      "Judging the map",
      "plan",
      { domain, problem, map },
      signal,
    );
    // A repair of the initial state is no change of the map.
    const explanation = report.explanation && {
      ...report.explanation,
      repairs: [],
    };
    const words = report.plan
      ? notice(html("strong", {}, "It can be won."))
      : verdictOn({ ...report, explanation });
    return { words, troubles: [] };
  };
  const isBundled = catalogue.tiles.some(
    (tiles) => tiles.domain === domain && tiles.is_bundled,
  );
  /** @type {import("./paint.js").Easel["saving"]} */
  const saving = (text, onSaved) =>
    isBundled
      ? quiet(
          "To save maps, make a tile space of your own: questlab new tiles DIR",
        )
      : saver(
          "Save the map",
          "save-map",
          problem,
          () => ({
            domain,
            problem,
            map: text(),
          }),
          { onSaved },
        );
  return [
    worldHeader(visit),
    painter(
      { art, paint: paintOn(place), saved: found.text, growths, judge, saving },
      signal,
    ),
  ];
}

/** The steps that are under way. Each starts from the last, however fast the keys come. */
let stepping = Promise.resolve();

/** @param {Visit} visit */
export async function tilePlayView(visit) {
  const { place, signal } = visit;
  const found = await legendOf(visit);
  const art = artFor(found);
  const reminder = paintOn(place).reminder(found.text);
  const world = { ...worldOf(place), map: paintedMap(place) };
  const { steps = [], seed = 1 } = place;
  const restart = button(
    "Start again",
    () => go({ steps: undefined, seed: seed + 1 }),
    { id: "again" },
  );
  /** @type {TilePlay} */
  let now;
  try {
    now = await ask("Playing", "tile-play", { ...world, steps, seed }, signal);
  } catch (error) {
    return [
      worldHeader(visit),
      reminder,
      failure(error),
      steps.length > 0 &&
        row("The map may have changed under your play.", restart),
    ];
  }
  const objection = html("div", { role: "status" });

  /** @param {(now: TilePlay) => string | undefined} choose */
  const take = (choose) => {
    stepping = stepping.then(async () => {
      const request = { ...world, seed, steps: currentPlace().steps ?? [] };
      try {
        const step = choose(await send("tile-play", request));
        if (!step || currentPlace().view !== "tile-play") return;
        const { steps } = await send("tile-play", {
          ...request,
          steps: [...request.steps, step],
        });
        go({ steps });
      } catch (error) {
        fill(objection, failure(error));
      }
    });
  };

  const rows = now.text.trimEnd().split("\n");
  const canvas = html("canvas", {
    width: [...rows[0]].length * TILE,
    height: rows.length * TILE,
    tabindex: 0,
    id: "screen",
    role: "application",
    "aria-label": "The map. Arrows move",
    /** @param {KeyboardEvent} event */
    keydown(event) {
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      take(({ player, choices, is_goal: isOver }) => {
        const beside =
          player && `t${player[0] + step[0]}-${player[1] + step[1]}`;
        return choices.find(
          (choice) =>
            !isOver &&
            choice
              .slice(1, -1)
              .split(" ")
              .includes(beside ?? ""),
        );
      });
    },
  });
  const pen = penOf(canvas);
  art.draw(pen, rows, 1);
  if (now.player) {
    const [x, y] = now.player.map((at) => at * TILE);
    Object.assign(pen, { strokeStyle: "#0072b2", lineWidth: 4 });
    pen.strokeRect(x + 2, y + 2, TILE - 4, TILE - 4);
  }
  const choices = now.is_goal ? [] : now.choices;
  const outcome = now.is_goal
    ? "Won! "
    : choices.length === 0 && "The play is over, and is not won. ";
  const values = now.values.map(
    ([name, value]) => ` · ${name.slice(1, -1)} ${rounded(value)}`,
  );
  const actions = choices.map((choice) =>
    row(button(html("code", {}, choice), () => take(() => choice))),
  );
  return [
    worldHeader(visit),
    reminder,
    html(
      "p",
      {},
      html("strong", {}, "Goal: "),
      html("code", {}, now.goal.map(([part]) => part).join(" ")),
      ". You are in the blue frame. Click the map, and move with the arrows.",
    ),
    legend(art),
    html("div", { class: "screen" }, canvas),
    html(
      "p",
      { id: "status" },
      html("strong", {}, outcome),
      now.steps.length === 1 ? "1 step" : `${now.steps.length} steps`,
      values,
    ),
    objection,
    html(
      "div",
      { class: "columns" },
      section(
        "Take an action",
        row(
          button("Undo", () => go({ steps: steps.slice(0, -1) }), {
            id: "undo",
            disabled: steps.length === 0,
          }),
          restart,
        ),
        pane("Actions", actions.length > 0 ? actions : quiet("None.")),
      ),
      recordedPlay({ ...visit, place: { ...place, ...world } }, now.steps),
    ),
  ];
}
