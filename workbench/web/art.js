// Draws both games, with shapes that differ as well as their colours.

import { html } from "./dom.js";

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {(pen: Pen, width: number, height: number, facing: number[]) => void} Shape */

export const GAMES = {
  zelda: {
    tile: 20,
    rate: 20,
    floor: "#f4f1e8",
    blank: ".",
    solid: "x",
    start: "p",
    goal: "Reach the green ring. Ghosts hurt, crosses heal, and coins are a bonus.",
    help: "Arrows or WASD move, and Space swings the sword.",
    brushes: {
      ".": "floor",
      x: "wall",
      f: "ghost",
      m: "coin",
      r: "health",
      0: "goal",
      p: "player",
    },
  },
  platformer: {
    tile: 24,
    rate: 30,
    floor: "#eaf4fb",
    blank: "-",
    solid: "X",
    start: "P",
    goal: "Reach the right edge. Falls, spikes and enemies send you back to the last flag.",
    help: "Left and right run, and Space jumps: the longer, the higher.",
    brushes: {
      "-": "air",
      X: "ground",
      "^": "spikes",
      E: "enemy",
      o: "coin",
      C: "checkpoint",
      P: "player",
    },
  },
};

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {number[]} box
 * @param {number | number[]} radii
 */
function block(pen, colour, [x, y, width, height], radii = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radii);
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {number[][]} corners
 */
function polygon(pen, colour, corners) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fill();
}

/** @type {Shape} */
function eyes(pen, width, height, [across, down]) {
  const size = Math.max(3, width / 6);
  for (const side of [-1, 1]) {
    const x = width / 2 + (side * width) / 6 + (across * width) / 8 - size / 2;
    block(pen, "#fff", [x, height * (0.28 + 0.12 * down), size, size], size);
  }
}

/** @type {Record<string, Shape>} */
const SHAPES = {
  wall: (pen, width, height) => block(pen, "#66727f", [0, 0, width, height]),
  ground(pen, width, height) {
    block(pen, "#66727f", [0, 0, width, height]);
    block(pen, "#7c8895", [1, 1, width - 2, height - 2], 2);
  },
  spikes(pen, width, height) {
    const corners = [0, 1, 2, 3, 4].map((at) => [
      (width * at) / 4,
      at % 2 ? height / 2 : height,
    ]);
    polygon(pen, "#1d2329", corners);
  },
  checkpoint(pen, width, height) {
    block(pen, "#1d2329", [5, 0, 2, height]);
    polygon(pen, "#009e73", [
      [7, 0],
      [width, 6],
      [7, 12],
    ]);
  },
  coin(pen, width, height) {
    block(pen, "#e69f00", [0, 0, width, height], width);
    block(
      pen,
      "#f8dc94",
      [width * 0.4, height * 0.25, width * 0.2, height * 0.5],
      2,
    );
  },
  health(pen, width, height) {
    block(pen, "#d55e00", [width * 0.35, 2, width * 0.3, height - 4]);
    block(pen, "#d55e00", [2, height * 0.35, width - 4, height * 0.3]);
  },
  goal(pen, width, height) {
    block(pen, "#009e73", [0, 0, width, height], width);
    block(
      pen,
      "#fff",
      [width * 0.3, height * 0.3, width * 0.4, height * 0.4],
      width,
    );
  },
  ghost(pen, width, height) {
    block(pen, "#9b5fa8", [0, 0, width, height * 0.8], [width, width, 0, 0]);
    const hem = [0, 1, 2, 3, 4, 5, 6].map((at) => [
      (width * at) / 6,
      height * (at % 2 ? 1 : 0.79),
    ]);
    polygon(pen, "#9b5fa8", hem);
    eyes(pen, width, height, [0, 0]);
  },
  enemy(pen, width, height) {
    block(pen, "#9b5fa8", [0, 0, width, height], [8, 8, 1, 1]);
    eyes(pen, width, height, [0, 0]);
  },
  sword: (pen, width, height) =>
    block(pen, "#1d2329", [0, 0, width, height], 3),
  player(pen, width, height, facing) {
    block(pen, "#0072b2", [0, 0, width, height], width / 4);
    eyes(pen, width, height, facing);
  },
};

/**
 * @param {Pen} pen
 * @param {string} kind
 * @param {number[]} corner
 * @param {number[]} size
 */
function sprite(pen, kind, [x, y], [width, height], facing = [1, 0]) {
  pen.translate(x, y);
  SHAPES[kind]?.(pen, width, height, facing);
  pen.translate(-x, -y);
}

/**
 * Draws the part of a level that begins at `camera`. Without a frame, everything is where it starts.
 * @param {Pen} pen
 * @param {keyof GAMES} game
 * @param {string[]} rows
 * @param {number[]} camera
 * @param {Frame} [frame]
 * @param {number} [scale]
 */
export function drawLevel(pen, game, rows, [left, top], frame, scale = 1) {
  const { tile, floor } = GAMES[game];
  /** @type {Record<string, string>} */
  const brushes = GAMES[game].brushes;
  const [width, height] = [pen.canvas.width / scale, pen.canvas.height / scale];
  pen.resetTransform();
  pen.scale(scale, scale);
  block(pen, floor, [0, 0, width, height]);
  pen.translate(-left, -top);
  for (
    let row = Math.max(0, Math.floor(top / tile));
    row < rows.length && row * tile < top + height;
    row++
  ) {
    for (
      let column = Math.max(0, Math.floor(left / tile));
      column < rows[row].length && column * tile < left + width;
      column++
    ) {
      const mark = rows[row][column];
      // The corpus has several kinds of solid tile.
      const kind =
        brushes[mark] ??
        brushes[mark.toUpperCase()] ??
        brushes[mark.toLowerCase()] ??
        "ground";
      const stays = ["wall", "ground", "spikes", "checkpoint"].includes(kind);
      const inset = stays ? 0 : 2;
      if (stays || !frame)
        sprite(
          pen,
          kind,
          [column * tile + inset, row * tile + inset],
          [tile - 2 * inset, tile - 2 * inset],
        );
    }
  }
  for (const { kind, corner, size } of frame?.sprites ?? [])
    sprite(pen, kind, corner, size, frame?.facing);
}

/**
 * @param {keyof GAMES} game
 * @returns {Art}
 */
export function artOf(game) {
  const { tile, brushes, blank, solid, start } = GAMES[game];
  const names = Object.entries(brushes).map(([mark, name]) => [
    mark,
    mark === start ? "start" : name,
  ]);
  return {
    tile,
    brushes: Object.fromEntries(names),
    blank,
    solid,
    start,
    draw: (pen, rows, scale) =>
      drawLevel(pen, game, rows, [0, 0], undefined, scale),
  };
}

/**
 * One tile, for a legend or a palette.
 * @param {Art} art
 * @param {string} mark
 */
export function swatch(art, mark) {
  const canvas = html("canvas", {
    width: art.tile,
    height: art.tile,
    class: "swatch",
    "aria-hidden": true,
  });
  art.draw(penOf(canvas), [mark], 1);
  return canvas;
}

/** @param {Art} art */
export function legend(art) {
  const kinds = Object.entries(art.brushes).filter(
    ([mark]) => mark !== art.blank,
  );
  const entry = (/** @type {[string, string]} */ [mark, name]) =>
    html("li", {}, swatch(art, mark), name === "start" ? "you" : name);
  return html(
    "ul",
    { class: "plain row legend", "aria-label": "Legend" },
    kinds.map(entry),
  );
}

/** @param {HTMLCanvasElement} canvas */
export const penOf = (canvas) => /** @type {Pen} */ (canvas.getContext("2d"));

/**
 * Rings each place of trouble, the worse the wider, with its number.
 * @param {Pen} pen
 * @param {number} tile
 * @param {Trouble[]} troubles
 */
export function drawTroubles(pen, tile, troubles) {
  troubles.forEach(({ tile: [column, row], weight }, at) => {
    const [x, y, radius] = [
      (column + 0.5) * tile,
      (row + 0.5) * tile,
      12 + 30 * Math.sqrt(Math.min(weight, 1)),
    ];
    block(
      pen,
      "#d55e0040",
      [x - radius, y - radius, 2 * radius, 2 * radius],
      radius,
    );
    block(pen, "#b04a00", [x - 9, y - radius - 9, 18, 18], 9);
    Object.assign(pen, {
      fillStyle: "#fff",
      font: "700 12px system-ui",
      textAlign: "center",
    });
    pen.fillText(String(at + 1), x, y - radius + 4);
  });
}
