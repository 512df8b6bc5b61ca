// Paints a level or a map, and says after each stroke whether it can be won and where players come to grief.

import { showAgain } from "./address.js";
import { drawTroubles, penOf, swatch } from "./art.js";
import { button, fill, html, pane } from "./dom.js";
import { draft } from "./drafts.js";
import { overview } from "./overview.js";
import { later, notice, quiet, row, section } from "./parts.js";

/** Browsers refuse a much larger canvas. */
const MOST_PIXELS = 16_000;
const MOST_UNDONE = 100;
const MOST_TROUBLES = 12;
/** @type {Record<string, number[]>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * `base` is the file as it was when painting began. `under` is what the start covers.
 * @typedef {{ base: string, text: string, under?: string, copy?: string }} Sheet
 */

/** The paint on one file, with the steps that led to it. */
export class Paint {
  /** @param {unknown[]} name */
  constructor(name) {
    this.stored = draft(["paint", ...name], /** @type {Sheet[]} */ ([]));
    this.tool = draft(["tool", ...name], { brush: "", cursor: [0, 0] });
  }

  /** @returns {Sheet | undefined} */
  get top() {
    return this.stored.get().at(-1);
  }

  /** The text, unless it is just the file's. */
  get unsaved() {
    const { top } = this;
    return top?.text === top?.base ? undefined : top?.text;
  }

  /** @param {Sheet} sheet */
  push(sheet) {
    this.stored.set([...this.stored.get(), sheet].slice(-MOST_UNDONE));
  }

  /** @param {string} copy The file that the top sheet was saved as. */
  savedAs(copy) {
    const sheets = this.stored.get();
    this.stored.set(
      sheets.map((sheet, at) =>
        at === sheets.length - 1 ? { ...sheet, copy } : sheet,
      ),
    );
  }

  undo() {
    const sheets = this.stored.get();
    if (sheets.length > 1) this.stored.set(sheets.slice(0, -1));
  }

  /**
   * Paint that is not saved stays, even if the file has changed under it.
   * @param {string} saved The file as it is now.
   * @returns {Sheet}
   */
  over(saved) {
    const sheets = this.stored.get();
    const top = sheets.at(-1);
    if (top?.text === saved)
      this.stored.set(sheets.map((sheet) => ({ ...sheet, base: saved })));
    else if (this.unsaved === undefined)
      this.push({ base: saved, text: saved });
    return /** @type {Sheet} */ (this.top);
  }

  /**
   * @param {string} saved
   * @returns {Child} A notice, if a view shows the paint and not the file.
   */
  reminder(saved) {
    const { base, text, copy } = this.over(saved);
    const words =
      base === saved
        ? `This is as you painted it, and is ${copy ? `saved as ${copy}` : "not saved"}. `
        : "The file has changed since you painted this. ";
    const discard = () => {
      this.push({ base: saved, text: saved });
      showAgain();
    };
    return (
      text !== saved && notice([words, button("Discard the paint", discard)])
    );
  }
}

/**
 * @typedef {object} Easel
 * @property {Art} art
 * @property {Paint} paint
 * @property {string} saved
 * @property {Record<string, (rows: string[]) => string[]>} growths The ways to make it larger, by their labels.
 * @property {(text: string, signal: AbortSignal) => Promise<{ words: Child, troubles: Trouble[] }>} judge
 * @property {(text: () => string, onSaved: (name: string) => void) => Child} saving
 */

/**
 * @param {Easel} easel
 * @param {AbortSignal} signal
 */
export function painter({ art, paint, saved, growths, judge, saving }, signal) {
  const { tile, blank, start } = art;
  let sheet = paint.over(saved);
  const rowsOf = (/** @type {Sheet} */ { text }) => text.trimEnd().split("\n");
  let rows = rowsOf(sheet);
  let { under } = sheet;
  if (Math.max(rows.length, rows[0].length) * tile > MOST_PIXELS)
    return notice("This is too large to paint here.", true);
  /** @type {Trouble[]} */
  let troubles = [];
  let { brush, cursor } = paint.tool.get();
  brush = brush in art.brushes ? brush : art.solid;
  let judging = new AbortController();
  const canvas = html("canvas", {
    tabindex: 0,
    id: "easel",
    role: "application",
    "aria-label": "The level. Arrows move, and Space paints",
  });
  const pen = penOf(canvas);
  const board = html(
    "div",
    { class: "board", id: "board", scroll: () => drawOverview() },
    canvas,
  );
  const centre = (/** @type {number} */ x, /** @type {number} */ y) =>
    board.scrollTo(x - board.clientWidth / 2, y - board.clientHeight / 2);
  const whole = overview(art, centre);
  const drawOverview = () =>
    whole.show(
      rows,
      [
        board.scrollLeft,
        board.scrollTop,
        board.clientWidth,
        board.clientHeight,
      ],
      troubles,
    );
  new ResizeObserver(drawOverview).observe(board);
  const verdict = html("div", { id: "verdict", "aria-live": "polite" });
  const text = () => `${rows.join("\n")}\n`;

  function draw() {
    const size = {
      width: [...rows[0]].length * tile,
      height: rows.length * tile,
    };
    if (canvas.width !== size.width || canvas.height !== size.height)
      Object.assign(canvas, size);
    art.draw(pen, rows, 1);
    drawTroubles(pen, tile, troubles);
    if (document.activeElement === canvas)
      pen.strokeRect(cursor[0] * tile, cursor[1] * tile, tile, tile);
    drawOverview();
  }

  async function judged() {
    judging.abort();
    judging = new AbortController();
    const untilNext = AbortSignal.any([signal, judging.signal]);
    const found = await judge(text(), untilNext);
    untilNext.throwIfAborted();
    troubles = found.troubles
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MOST_TROUBLES);
    draw();
    const place = (/** @type {Trouble} */ { tile: [column, line], words }) =>
      html(
        "li",
        {},
        button(words, () => centre(column * tile, line * tile), {
          class: "bare",
        }),
      );
    return [
      found.words,
      troubles.length > 0 &&
        pane("The worst places", html("ol", {}, troubles.map(place))),
    ];
  }

  /** Shows the top of the pile. */
  function show() {
    sheet = /** @type {Sheet} */ (paint.top);
    [rows, under, troubles] = [rowsOf(sheet), sheet.under, []];
    undo.ariaDisabled = String(paint.stored.get().length < 2);
    fill(
      standing,
      sheet.text === saved
        ? "Nothing is unsaved."
        : sheet.base === saved
          ? sheet.copy
            ? `Your paint is saved as ${sheet.copy}.`
            : "Your paint is kept here, and is not saved."
          : "The file has changed since you painted this.",
    );
    draw();
    later(judged(), verdict);
  }

  function settle() {
    paint.tool.set({ brush, cursor });
    if (text() === sheet.text) return;
    paint.push({ base: sheet.base, text: text(), under });
    show();
  }

  function dab() {
    const tiles = rows.map((marks) => [...marks]);
    const [column, line] = cursor;
    // There is only one start, and what it covered comes back when it moves on.
    if (brush === start && tiles[line][column] !== start) {
      for (const marks of tiles)
        if (marks.includes(start)) marks[marks.indexOf(start)] = under ?? blank;
      under = tiles[line][column];
    }
    tiles[line][column] = brush;
    rows = tiles.map((marks) => marks.join(""));
    draw();
  }

  /** @param {number[]} wanted */
  function moveTo([column, line]) {
    cursor = [
      Math.max(0, Math.min(column, [...rows[0]].length - 1)),
      Math.max(0, Math.min(line, rows.length - 1)),
    ];
  }

  /** @param {PointerEvent} event */
  function stroke({ offsetX, offsetY, pointerId, type }) {
    if (type === "pointerdown") canvas.setPointerCapture(pointerId);
    if (!canvas.hasPointerCapture(pointerId)) return;
    moveTo([offsetX, offsetY].map((pixels) => Math.floor(pixels / tile)));
    dab();
  }
  canvas.addEventListener("pointerdown", stroke);
  canvas.addEventListener("pointermove", stroke);
  canvas.addEventListener("lostpointercapture", settle);
  canvas.addEventListener("focus", draw);
  canvas.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step && event.key !== " ") return;
    event.preventDefault();
    moveTo(cursor.map((at, axis) => at + (step?.[axis] ?? 0)));
    if (step) centre(cursor[0] * tile, cursor[1] * tile);
    else dab();
    draw();
    settle();
  });

  const palette = Object.entries(art.brushes).map(([mark, name]) => {
    const choose = () => {
      brush = mark;
      for (const other of palette) other.ariaPressed = String(other === one);
      settle();
    };
    const one = button([swatch(art, mark), name], choose, {
      "aria-pressed": mark === brush,
      id: `brush-${mark}`,
    });
    return one;
  });
  const growing = Object.entries(growths).map(([label, grown]) =>
    button(label, () => {
      rows = grown(rows);
      settle();
    }),
  );
  const undo = button("Undo", () => (paint.undo(), show()), { id: "undo" });
  const discard = button(
    "Discard",
    () => (paint.push({ base: saved, text: saved }), show()),
  );
  const standing = quiet();
  show();
  return [
    row(palette),
    row(
      undo,
      growing,
      discard,
      html(
        "span",
        { class: "quiet" },
        "Drag to paint, or use the arrows and Space.",
      ),
    ),
    board,
    whole.canvas,
    html(
      "div",
      { class: "columns" },
      verdict,
      section(
        "Save",
        standing,
        saving(text, (name) => {
          paint.savedAs(name);
          show();
        }),
      ),
    ),
  ];
}
