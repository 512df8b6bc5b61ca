// Paints a level, and says after each stroke whether it can be won and where players come to grief.

import { GAMES, drawLevel, drawTroubles } from "./art.js";
import { button, fill, html } from "./dom.js";
import { failure, go, notice, quiet, row, saver, section } from "./parts.js";
import { ask } from "./server.js";

/** Browsers refuse a much larger canvas. */
const MOST_PIXELS = 16_000;
const MOST_TROUBLES = 12;
const LEAST_SHARE = 0.005;
/** @type {Record<string, number[]>} */
const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * @param {Visit} visit
 * @param {Level} level
 * @param {(text: string) => void} keep
 * @param {() => void} discard
 */
export function painter({ place, signal, catalogue }, level, keep, discard) {
  const { game } = level;
  const { tile, brushes } = GAMES[game];
  const [blank, solid] = game === "zelda" ? [".", "x"] : ["-", "X"];
  let rows = level.text.trimEnd().split("\n");
  if (Math.max(rows.length, rows[0].length) * tile > MOST_PIXELS)
    return notice("This level is too large to paint here.", true);
  /** @type {string[][]} */
  const history = [];
  /** @type {Trouble[]} */
  let troubles = [];
  let brush = solid;
  let cursor = [0, 0];
  let judging = new AbortController();
  const canvas = html("canvas", {
    tabindex: 0,
    id: "easel",
    role: "application",
    "aria-label": "The level. Arrows move, and Space paints",
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const verdict = html("div", { id: "verdict", "aria-live": "polite" });
  const text = () => `${rows.join("\n")}\n`;

  function draw() {
    Object.assign(canvas, {
      width: rows[0].length * tile,
      height: rows.length * tile,
    });
    drawLevel(pen, game, rows, [0, 0]);
    drawTroubles(pen, tile, troubles);
    if (document.activeElement === canvas)
      pen.strokeRect(cursor[0] * tile, cursor[1] * tile, tile, tile);
  }

  async function judge() {
    judging.abort();
    const mine = (judging = new AbortController());
    try {
      const request = { game, text: text(), agents: place.source };
      const found = await ask(
        "Judging the level",
        "judge",
        request,
        AbortSignal.any([signal, mine.signal]),
      );
      troubles = [...found.troubles]
        .filter(({ share }) => share >= LEAST_SHARE)
        .sort((a, b) => b.share - a.share)
        .slice(0, MOST_TROUBLES);
      const refusal =
        found.can_be_won === false
          ? "It cannot be won: "
          : "It is not known whether it can be won: ";
      const words = [
        html("strong", {}, found.can_be_won ? "It can be won. " : refusal),
        found.words,
      ];
      fill(
        verdict,
        notice(words, !found.can_be_won),
        html(
          "ol",
          { class: "scroll" },
          troubles.map((one) => html("li", {}, one.words)),
        ),
      );
    } catch (error) {
      if (mine.signal.aborted) return;
      troubles = [];
      fill(verdict, failure(error));
    }
    draw();
  }

  function settle() {
    keep(text());
    draw();
    judge();
  }

  function dab() {
    const [column, line] = cursor;
    // There is only one start.
    if (brush.toLowerCase() === "p")
      rows = rows.map((marks) => marks.replace(/p/i, blank));
    rows = rows.map((marks, at) =>
      at === line
        ? marks.slice(0, column) + brush + marks.slice(column + 1)
        : marks,
    );
    draw();
  }

  /** @param {number[]} wanted */
  function moveTo([column, line]) {
    cursor = [
      Math.max(0, Math.min(column, rows[0].length - 1)),
      Math.max(0, Math.min(line, rows.length - 1)),
    ];
  }

  /** @param {PointerEvent} event */
  function stroke({ offsetX, offsetY, pointerId, type }) {
    if (type === "pointerdown") {
      history.push(rows);
      canvas.setPointerCapture(pointerId);
    }
    if (!canvas.hasPointerCapture(pointerId)) return;
    moveTo([offsetX, offsetY].map((pixels) => Math.floor(pixels / tile)));
    dab();
  }
  canvas.addEventListener("pointerdown", stroke);
  canvas.addEventListener("pointermove", stroke);
  canvas.addEventListener("lostpointercapture", settle);
  canvas.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step && event.key !== " ") return;
    event.preventDefault();
    if (step) {
      moveTo(cursor.map((at, axis) => at + step[axis]));
      canvas.parentElement?.scrollTo(
        cursor[0] * tile - 200,
        cursor[1] * tile - 200,
      );
      return draw();
    }
    history.push(rows);
    dab();
    settle();
  });

  const edit = (/** @type {() => string[]} */ change) => () => {
    history.push(rows);
    rows = change();
    settle();
  };
  const undo = () => {
    rows = history.pop() ?? rows;
    settle();
  };
  const palette = Object.entries(brushes).map(([mark, name]) => {
    const choose = () => {
      brush = mark;
      for (const other of palette) other.ariaPressed = String(other === one);
    };
    const one = button(name === "player" ? "start" : name, choose, {
      "aria-pressed": mark === brush,
    });
    return one;
  });
  const wider = edit(() =>
    rows.map(
      (marks) =>
        marks +
        (marks.endsWith(solid) && game !== "zelda" ? solid : blank).repeat(5),
    ),
  );
  const taller = edit(() =>
    game === "zelda"
      ? [...rows, blank.repeat(rows[0].length)]
      : [blank.repeat(rows[0].length), ...rows],
  );
  const options = ["", ...catalogue.agents].map((file) =>
    html(
      "option",
      { value: file, selected: file === place.source },
      file || "random habits",
    ),
  );
  const agents = html(
    "select",
    { change: () => go({ source: agents.value || undefined }) },
    options,
  );
  const name = (place.level ?? "").replace(/\.\w+$/, "");
  const save = saver("Save the level", "save-level", `${name}.txt`, () => ({
    game,
    text: text(),
  }));
  draw();
  judge();
  return [
    row(
      palette,
      html("span", { class: "quiet" }, "·"),
      button("Undo", undo),
      button("Wider", wider),
      button("Taller", taller),
      button("Discard", discard),
    ),
    html("div", { class: "board", id: "board" }, canvas),
    html(
      "div",
      { class: "columns" },
      verdict,
      section(
        "Save",
        save,
        game === "zelda" &&
          row(html("label", {}, "Judge by agents with ", agents)),
        quiet("Drag to paint, or use the arrows and Space."),
      ),
    ),
  ];
}
