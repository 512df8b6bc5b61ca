// A game under way. The page keeps the clock and the keys, and the real engine makes each frame.

import { GAMES, artOf, drawLevel, legend, penOf } from "./art.js";
import { button, fill, html } from "./dom.js";
import { draft } from "./drafts.js";
import { overview } from "./overview.js";
import { failure, quiet, row } from "./parts.js";
import { saver } from "./saver.js";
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

/**
 * @param {Level} level
 * @param {AbortSignal} signal
 * @param {(frame: Frame | null) => void} onFrame It gets null if a frame fails.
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
  const pen = penOf(canvas);
  const art = artOf(level.game);
  const small = overview(art);
  /** What is said over a game that stands still. */
  const caption = html("div", {
    class: "caption",
    id: "caption",
    hidden: true,
  });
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
    small.show(rows, [...camera, ...size]);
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
        (error) => {
          if (signal.aborted) return;
          fill(
            status,
            failure(error, () => show(asked)),
          );
          onFrame(null);
        },
      );
      isBusy = false;
    }
  }
  const { goal, help } = GAMES[level.game];
  return {
    canvas,
    caption,
    element: [
      html("div", { class: "screen" }, canvas, caption),
      small.canvas,
      status,
    ],
    about: [html("p", {}, html("strong", {}, "Goal: "), goal), legend(art)],
    help,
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
  // `earlier` is the play that Start again ended.
  const stored = draft(["play", level], { keys: IDLE, earlier: IDLE });
  let { keys, earlier } = stored.get();
  const held = new Set();
  /** A tap between two ticks still counts. */
  const tapped = new Set();
  let isRunning = false;
  let isOver = false;
  const game = screen(level, signal, (frame) => {
    isOver = frame !== null && frame.outcome !== "unfinished";
    isRunning &&= frame !== null;
    explain();
  });

  function explain() {
    const how =
      document.activeElement === game.canvas
        ? "Press an arrow key"
        : "Click here, and press an arrow key";
    const words =
      keys === IDLE
        ? `${how} to start.`
        : `Paused, and not finished. ${how} to go on.`;
    fill(game.caption, words).hidden = isRunning || isOver;
    bringBack.ariaDisabled = String(earlier === IDLE);
  }

  /** @param {string} next */
  function setKeys(next) {
    keys = next;
    stored.set({ keys, earlier });
    game.show(keys);
  }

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
    explain();
  });
  game.canvas.addEventListener("focus", explain);
  runClock(level, signal, () => {
    if (!isRunning || isOver) return;
    const down = (/** @type {string} */ control) =>
      Number(held.has(control) || tapped.has(control));
    const isZelda = level.game === "zelda";
    const across = down("right") - down("left");
    const along = isZelda ? down("down") - down("up") : 0;
    const acts = isZelda ? Number(tapped.has("act")) : down("act") | down("up");
    tapped.clear();
    setKeys(
      keys +
        String.fromCharCode(97 + 2 * (3 * (along + 1) + across + 1) + acts),
    );
  });

  /** @param {string} next */
  const replaceBy = (next) => {
    if (keys !== IDLE || next !== IDLE) earlier = keys;
    isRunning = false;
    setKeys(next);
    game.canvas.focus();
  };
  const bringBack = button(
    "Bring the last play back",
    () => replaceBy(earlier),
    { id: "bring-back" },
  );
  game.show(keys);
  const save = saver("Save this play", "save-play", "my-play", () => ({
    ...level,
    keys,
  }));
  const controls = row(
    button("Play", () => game.canvas.focus(), { class: "main" }),
    button("Start again", () => replaceBy(IDLE)),
    bringBack,
  );
  return [
    game.about,
    quiet(game.help),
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
  const game = screen(level, signal, (frame) => {
    const stopsShort =
      frame?.outcome === "unfinished" && slider.valueAsNumber === ticks.length;
    fill(game.caption, "The play stops here, and is not finished.").hidden =
      !stopsShort;
  });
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
  return [
    game.about,
    game.element,
    html("div", { class: "timeline" }, toggle, slider),
  ];
}
