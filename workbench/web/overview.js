// A whole level in small, for one that is too long for its window.

import { penOf } from "./art.js";
import { html } from "./dom.js";

const SIZE = [960, 72];

/**
 * @param {Art} art
 * @param {(x: number, y: number) => void} [onClick] Takes a point of the level.
 */
export function overview(art, onClick) {
  let scale = 1;
  let drawn = "";
  const backdrop = html("canvas");
  const canvas = html("canvas", {
    class: "overview",
    role: "img",
    "aria-label": "The whole level",
    /** @param {MouseEvent} event */
    click({ offsetX, offsetY }) {
      const ratio = canvas.width / canvas.clientWidth / scale;
      onClick?.(offsetX * ratio, offsetY * ratio);
    },
  });

  /**
   * @param {string[]} rows
   * @param {number[]} window The left, top, width and height of what is in view.
   * @param {Trouble[]} troubles
   */
  function show(rows, [left, top, width, height], troubles = []) {
    const whole = [rows[0].length * art.tile, rows.length * art.tile];
    canvas.hidden = whole[0] <= width && whole[1] <= height;
    if (canvas.hidden) return;
    if (drawn !== rows.join()) {
      drawn = rows.join();
      scale = Math.min(SIZE[0] / whole[0], SIZE[1] / whole[1]);
      for (const one of [canvas, backdrop])
        [one.width, one.height] = whole.map((side) => Math.ceil(side * scale));
      art.draw(penOf(backdrop), rows, scale);
    }
    const pen = penOf(canvas);
    pen.drawImage(backdrop, 0, 0);
    Object.assign(pen, {
      fillStyle: "#b04a00",
      strokeStyle: "#0072b2",
      lineWidth: 2,
    });
    for (const { tile, weight } of troubles) {
      const [x, y] = tile.map((at) => (at + 0.5) * art.tile * scale);
      pen.beginPath();
      pen.arc(x, y, 3 + 6 * Math.sqrt(Math.min(weight, 1)), 0, 2 * Math.PI);
      pen.fill();
    }
    pen.strokeRect(left * scale, top * scale, width * scale, height * scale);
  }
  return { canvas, show };
}
