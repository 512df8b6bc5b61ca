// A world's rooms, with each play's route so far. Labels keep their size, and a large map scrolls.

import { button, colourOf, fill, html, svg } from "./dom.js";

const LINK = [132, 96];
const MARGIN = [76, 40];
/** A map shrinks to fit only as far as its labels stay legible. */
const LEAST_SCALE = 0.8;
const MOST_THINGS = 3;

/**
 * The rooms between which something moved in a step.
 * @param {Step} step
 * @param {number} rooms The places after these are links.
 */
function moveOf(step, rooms) {
  for (const [thing, from] of step.vanished) {
    const arrival = step.appeared.find(
      ([other, to]) => other === thing && Math.max(from, to) < rooms,
    );
    if (arrival) return [from, arrival[1]];
  }
  return null;
}

/**
 * @param {Scene} scene
 * @param {Step[]} steps
 */
function thingsAfter(scene, steps) {
  const things = [...scene.rooms, ...scene.links].map(
    () => new Set(/** @type {string[]} */ ([])),
  );
  for (const [thing, room] of scene.things) things[room].add(thing);
  for (const { appeared, vanished } of steps) {
    for (const [thing, room] of vanished) things[room].delete(thing);
    for (const [thing, room] of appeared) things[room].add(thing);
  }
  return things.map((inRoom) => [...inRoom]);
}

/**
 * @param {string} name
 * @param {string[]} things
 * @param {number[]} point
 */
function room(name, things, [x, y]) {
  const label = name.length > 18 ? `${name.slice(0, 17)}…` : name;
  const width = 16 + 7.4 * label.length;
  const rest = things.length - MOST_THINGS + 1;
  const notes =
    rest > 1
      ? [...things.slice(0, MOST_THINGS - 1), `and ${rest} more`]
      : things;
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("title", {}, [name, ...things].join("\n")),
    svg("rect", {
      class: "room",
      x: -width / 2,
      y: -13,
      width,
      height: 26,
      rx: 8,
    }),
    svg("text", { y: 5 }, label),
    notes.map((note, line) =>
      svg("text", { class: "thing", y: 27 + 14 * line }, note),
    ),
  );
}

/**
 * What is on a link, such as a lock.
 * @param {string[]} things
 * @param {number[]} from
 * @param {number[]} to
 */
function linkLabel(things, from, to) {
  const [x, y] = [0, 1].map((axis) => (from[axis] + to[axis]) / 2);
  return (
    things.length > 0 &&
    svg(
      "text",
      { class: "thing lock", x, y: y - 6 },
      svg("title", {}, things.join("\n")),
      things[0],
      things.length > 1 && " …",
    )
  );
}

/**
 * @param {Scene} scene
 * @param {number[][]} points
 */
function links(scene, points) {
  const all = new Set(scene.links.map(({ from, to }) => `${from} ${to}`));
  return scene.links.map(({ from, to, is_open: isOpen }) => {
    const [[x, y], [u, v]] = [points[from], points[to]];
    const turn = (Math.atan2(v - y, u - x) * 180) / Math.PI;
    const head = {
      class: "link",
      d: "M-5 -5L3 0L-5 5",
      transform: `translate(${(x + u) / 2} ${(y + v) / 2}) rotate(${turn})`,
    };
    return [
      (from < to || !all.has(`${to} ${from}`)) &&
        svg("path", {
          class: isOpen ? "link" : "link closed",
          d: `M${x} ${y}L${u} ${v}`,
        }),
      !all.has(`${to} ${from}`) && svg("path", head),
    ];
  });
}

/**
 * @param {Scene} scene
 * @param {Track[]} tracks
 */
export function worldMap(scene, tracks) {
  const points = scene.rooms.map(({ x, y }) => [
    MARGIN[0] + x * LINK[0],
    MARGIN[1] + y * LINK[1],
  ]);
  const [width, height] = [0, 1].map(
    (axis) =>
      Math.max(...points.map((point) => point[axis])) +
      MARGIN[axis] +
      24 * axis,
  );
  const moves = tracks.map((track) =>
    track.steps.map((step) => moveOf(step, points.length)),
  );
  const [routes, rooms, tokens] = [svg("g"), svg("g"), svg("g")];
  const label = `A map of ${scene.rooms.length} rooms`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    links(scene, points),
    routes,
    rooms,
    tokens,
  );
  const window = html(
    "div",
    { class: "window", tabindex: 0, role: "group", "aria-label": "The map" },
    picture,
  );
  let isWhole = false;
  let followed = points[0];
  let scale = 1;

  const follow = () =>
    window.scrollTo(
      followed[0] * scale - window.clientWidth / 2,
      followed[1] * scale - window.clientHeight / 2,
    );
  const fit = () => {
    const fitting = Math.min(
      (window.offsetWidth - 4) / width,
      (window.offsetHeight - 4) / height,
      1.2,
    );
    scale = Math.max(fitting, isWhole ? 0 : LEAST_SCALE);
    zoom.hidden = fitting >= LEAST_SCALE;
    Object.assign(picture.style, {
      width: `${width * scale}px`,
      height: `${height * scale}px`,
    });
    follow();
  };
  const zoom = button("Show it all", () => {
    isWhole = !isWhole;
    zoom.textContent = isWhole ? "Zoom in" : "Show it all";
    fit();
  });
  new ResizeObserver(fit).observe(window);

  /**
   * @param {number} chosen The track whose things are shown.
   * @param {number} time
   */
  function show(chosen, time) {
    const things = thingsAfter(
      scene,
      tracks[chosen]?.steps.slice(0, time) ?? [],
    );
    fill(
      rooms,
      scene.rooms.map(({ name }, at) => room(name, things[at], points[at])),
      scene.links.map(({ from, to }, at) =>
        linkLabel(things[points.length + at], points[from], points[to]),
      ),
    );
    fill(routes);
    fill(tokens);
    moves.forEach((all, track) => {
      const made = all.slice(0, time).filter((move) => move !== null);
      const place = made.at(-1)?.[1] ?? all.find((move) => move !== null)?.[0];
      if (place === undefined) return;
      const aside = track - (tracks.length - 1) / 2;
      const shifted = (/** @type {number} */ at) =>
        points[at].map((side) => side + 4 * aside).join(" ");
      const d = made
        .map(([from, to]) => `M${shifted(from)}L${shifted(to)}`)
        .join("");
      routes.append(
        svg("path", {
          class: track === chosen ? "route chosen" : "route",
          d,
          stroke: colourOf(track),
        }),
      );
      const transform = `translate(${points[place][0] + 19 * aside} ${points[place][1] - 23})`;
      const number =
        tracks.length > 1 && svg("text", { class: "token", y: 4 }, track + 1);
      tokens.append(
        svg(
          "g",
          { transform },
          svg("circle", { r: 9, fill: colourOf(track) }),
          number,
        ),
      );
      if (track === chosen) followed = points[place];
    });
    follow();
  }
  return { element: html("div", { class: "map" }, window, zoom), show };
}
