// A game under way. The page keeps the clock and the keys, and the real engine makes each frame.

import { GAMES, drawLevel } from "./art.js";
import { button, fill, html } from "./dom.js";
import { failure, quiet, row, saver } from "./parts.js";
import { send } from "./server.js";

const SCREEN = [960, 460];
/** After a stall the game slows down, and does not leap ahead. */
const MOST_TICKS_AT_ONCE = 4;
/** The key of a tick in which nothing is pressed. */
const IDLE = "i";
/** @type {Record<string, string>} */
const CONTROLS = {
  ArrowLeft: "left",
  KeyA: "left",
  ArrowRight: "right",
  KeyD: "right",
  ArrowUp: "up",
  KeyW: "up",
  ArrowDown: "down",
  KeyS: "down",
  Space: "act",
};

/** The play so far outlives the view, which is built anew whenever a file is saved. */
const own = { text: "", keys: IDLE };

/**
 * @param {Level} level
 * @param {AbortSignal} signal
 * @param {(frame: Frame) => void} onFrame
 */
function screen(level, signal, onFrame) {
  const rows = level.text.trimEnd().split("\n");
  const whole = [rows[0].length, rows.length].map(
    (tiles) => tiles * GAMES[level.game].tile,
  );
  const size = whole.map((side, axis) =>
    Math.min(side + 120 * axis, SCREEN[axis]),
  );
  const canvas = html("canvas", {
    width: size[0],
    height: size[1],
    tabindex: 0,
    id: "screen",
    role: "application",
    "aria-label": "The game",
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const status = html("p", { id: "status" });
  /** @type {string | null} */
  let wanted = null;
  let isBusy = false;

  /** @param {Frame} frame */
  function draw(frame) {
    const player = frame.sprites[frame.sprites.length - 1].corner;
    // A jump may leave the top of a map, so the camera may too.
    const camera = player.map((at, axis) =>
      Math.min(
        Math.max(at - size[axis] / 2, -120 * axis),
        whole[axis] - size[axis],
      ),
    );
    drawLevel(pen, level.game, rows, camera.map(Math.round), frame);
    const ending = { win: "Won! ", death: "Dead. " }[frame.outcome];
    const counts = frame.counts
      .map(([name, count]) => ` · ${name} ${count}`)
      .join("");
    fill(
      status,
      html("strong", {}, ending),
      `${(frame.ticks / GAMES[level.game].rate).toFixed(1)} s${counts}`,
    );
    canvas.dataset.ticks = String(frame.ticks);
    onFrame(frame);
  }

  /** @param {string} keys Only the latest that were asked for are drawn. */
  async function show(keys) {
    wanted = keys;
    while (!isBusy && wanted !== null) {
      const asked = wanted;
      [wanted, isBusy] = [null, true];
      await send("frame", { ...level, keys: asked }, signal).then(
        draw,
        (error) => fill(status, failure(error)),
      );
      isBusy = false;
    }
  }
  return {
    canvas,
    element: [html("div", { class: "board" }, canvas), status],
    show,
  };
}

/**
 * Calls `tick` at the game's rate for as long as the view is shown.
 * @param {Level} level
 * @param {AbortSignal} signal
 * @param {() => void} tick
 */
function runClock(level, signal, tick) {
  const length = 1000 / GAMES[level.game].rate;
  let due = performance.now();
  const timer = setInterval(() => {
    due = Math.max(due, performance.now() - MOST_TICKS_AT_ONCE * length);
    for (; due <= performance.now(); due += length) tick();
  }, 4);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/**
 * @param {Level} level
 * @param {AbortSignal} signal
 */
export function playing(level, signal) {
  if (own.text !== level.text)
    Object.assign(own, { text: level.text, keys: IDLE });
  const held = new Set();
  /** A tap between two ticks still counts. */
  const tapped = new Set();
  let isRunning = false;
  let isOver = false;
  const game = screen(
    level,
    signal,
    (frame) => (isOver = frame.outcome !== "unfinished"),
  );

  /** @param {KeyboardEvent} event */
  function press(event) {
    const control = CONTROLS[event.code];
    if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (event.type === "keyup") held.delete(control);
    else if (!event.repeat) {
      held.add(control);
      tapped.add(control);
      isRunning = true;
    }
  }
  game.canvas.addEventListener("keydown", press);
  game.canvas.addEventListener("keyup", press);
  game.canvas.addEventListener("blur", () => {
    held.clear();
    isRunning = false;
  });
  runClock(level, signal, () => {
    if (!isRunning || isOver) return;
    const down = (/** @type {string} */ control) =>
      Number(held.has(control) || tapped.has(control));
    const isZelda = level.game === "zelda";
    const across = down("right") - down("left");
    const along = isZelda ? down("down") - down("up") : 0;
    const acts = isZelda ? Number(tapped.has("act")) : down("act") | down("up");
    tapped.clear();
    own.keys += String.fromCharCode(
      97 + 2 * (3 * (along + 1) + across + 1) + acts,
    );
    game.show(own.keys);
  });

  const restart = () => {
    [own.keys, isRunning] = [IDLE, false];
    game.show(own.keys);
    game.canvas.focus();
  };
  game.show(own.keys);
  const save = saver("Save this play", "save-play", "my-play", () => ({
    ...level,
    keys: own.keys,
  }));
  const controls = row(
    button("Play", () => game.canvas.focus(), { class: "main" }),
    button("Start again", restart),
  );
  return [
    quiet(`${GAMES[level.game].help} It pauses when you leave it.`),
    game.element,
    html("div", { class: "columns" }, controls, save),
  ];
}

/**
 * @param {Level} level
 * @param {string} keys
 * @param {AbortSignal} signal
 */
export function watching(level, keys, signal) {
  const ticks = keys.match(/\+*[a-r]/g) ?? [];
  const game = screen(level, signal, () => {});
  const show = () => game.show(ticks.slice(0, slider.valueAsNumber).join(""));
  const slider = html("input", {
    type: "range",
    max: ticks.length,
    value: 0,
    id: "tick",
    "aria-label": "Tick",
    input: show,
  });
  let isRunning = true;
  const run = (/** @type {boolean} */ shall) => {
    isRunning = shall;
    toggle.textContent = shall ? "Pause" : "Play";
  };
  const toggle = button("Pause", () => {
    if (slider.valueAsNumber === ticks.length) slider.value = "0";
    run(!isRunning);
  });
  runClock(level, signal, () => {
    if (!isRunning) return;
    slider.stepUp();
    show();
    if (slider.valueAsNumber === ticks.length) run(false);
  });
  return [game.element, html("div", { class: "timeline" }, toggle, slider)];
}
