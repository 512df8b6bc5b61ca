// The frame of the studio: the list of what there is, and the view that the address names.

import { fill, html } from "./dom.js";
import { gameView } from "./game.js";
import {
  currentPlace,
  failure,
  forgetSaves,
  header,
  link,
  quiet,
  section,
} from "./parts.js";
import { hierarchyView } from "./hierarchy.js";
import { personasView } from "./personas.js";
import { questsView } from "./quests.js";
import { send, watchFiles } from "./server.js";
import { spaceView } from "./space.js";
import { worldView } from "./world.js";

/** @typedef {{ name: string, isBundled: boolean, place: Place }} Entry */
/** @typedef {{ title: string, about: string, entries: Entry[] }} Group */

/** In a longer list, the folders start closed. */
const MOST_UNFOLDED = 10;

/** @type {Map<string | undefined, (visit: Visit) => Promise<Child>>} */
const VIEWS = new Map(
  Object.entries({
    world: worldView,
    hierarchy: hierarchyView,
    personas: personasView,
    space: spaceView,
    quests: questsView,
    game: gameView,
  }),
);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));
/** @type {Catalogue} */
let catalogue;
let visit = new AbortController();

/** @returns {Group[]} */
function groups() {
  const { worlds, tiles, own, bundled } = catalogue;
  /**
   * @param {keyof Listing} kind
   * @param {(name: string) => Place} placeOf
   */
  const entries = (kind, placeOf) =>
    [...new Set([...own[kind], ...bundled[kind]])].map((name) => ({
      name,
      isBundled: !own[kind].includes(name),
      place: placeOf(name),
    }));
  const files = worlds.map(({ domain, problem, personas, is_hierarchy }) => {
    return {
      name: problem,
      isBundled: false,
      place: {
        view: is_hierarchy ? "hierarchy" : "world",
        domain,
        problem,
        personas: personas ?? undefined,
      },
    };
  });
  return [
    {
      title: "Worlds",
      about:
        "Step through a plan, take any action, and see why a task has no plan.",
      entries: files,
    },
    {
      title: "Spaces",
      about:
        "Switch genes and see the personas' routes follow, or let evolution search.",
      entries: entries("spaces", (space) => ({ view: "space", space })),
    },
    {
      title: "Tile worlds",
      about:
        "See each persona's route on a map, and where its plays go under chance.",
      entries: tiles.map(({ domain, problem, is_bundled }) => ({
        name: is_bundled ? domain : problem,
        isBundled: is_bundled,
        place: { view: "personas", domain, problem },
      })),
    },
    {
      title: "Quests",
      about:
        "Play a story as any kind of player, cause mishaps, and look for dead ends.",
      entries: entries("libraries", (library) => ({ view: "quests", library })),
    },
    {
      title: "Zelda-like",
      about: "Play it, watch others play, or paint a level.",
      entries: entries("zelda", (level) => ({
        view: "game",
        game: "zelda",
        level,
      })),
    },
    {
      title: "Platformer",
      about: "The same, with a forecast of where a level frustrates.",
      entries: entries("platformer", (level) => ({
        view: "game",
        game: "platformer",
        level,
      })),
    },
  ].filter((group) => group.entries.length > 0);
}

/** @param {Place} here */
function navigation(here) {
  const subject = (/** @type {Place} */ place) =>
    JSON.stringify([
      place.problem,
      place.space,
      place.library,
      place.game,
      place.level,
    ]);
  const home = link("questlab studio", {});
  home.className = "home";
  const entry = (/** @type {Entry} */ { name, isBundled, place }) => {
    const mark =
      isBundled && catalogue.folder !== null && html("small", {}, " example");
    return link(
      [name === "." ? catalogue.folder : name.split("/").at(-1), mark],
      place,
      subject(place) === subject(here),
    );
  };
  const folderOf = (/** @type {Entry} */ { name }) =>
    name.split("/").slice(0, -1).join("/");
  const byFolder = (/** @type {Entry[]} */ entries) =>
    [...new Set(entries.map(folderOf))].sort().map((folder) => {
      const inside = entries.filter((one) => folderOf(one) === folder);
      const open =
        entries.length <= MOST_UNFOLDED ||
        inside.some(({ place }) => subject(place) === subject(here));
      return folder
        ? html(
            "details",
            { open },
            html("summary", {}, folder),
            inside.map(entry),
          )
        : inside.map(entry);
    });
  const group = (/** @type {Group} */ { title, entries }) => [
    html("h2", {}, title),
    byFolder(entries),
  ];
  return [home, groups().map(group)];
}

/** @returns {Promise<Child>} */
async function homeView() {
  const words = catalogue.folder
    ? "Edit the files in your own editor. Each view follows them as they are saved."
    : "These are the bundled examples. To see and save your own, start it as: questlab studio DIR";
  const cards = groups().map(({ title, about, entries }) =>
    section(
      title,
      html("p", {}, about),
      link(`Open ${entries[0].name}`, entries[0].place),
    ),
  );
  return [
    header(catalogue.folder ?? "Examples"),
    quiet(words),
    html("div", { class: "columns cards" }, cards),
  ];
}

/** A view is built aside and then swapped in, with the focus and the scrolling kept. */
async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const place = currentPlace();
  const content = await (VIEWS.get(place.view) ?? homeView)({
    place,
    signal,
    catalogue,
  }).catch(failure);
  if (signal.aborted) return;
  const focused = document.activeElement?.id;
  const scrolled = [...main.querySelectorAll("[id].tall, [id].board")].map(
    ({ id, scrollTop, scrollLeft }) => ({ id, scrollTop, scrollLeft }),
  );
  const wasInNav = nav.contains(document.activeElement);
  fill(nav, navigation(place));
  nav
    .querySelector("[aria-current=true]")
    ?.scrollIntoView({ block: "nearest" });
  fill(main, content);
  for (const { id, scrollTop, scrollLeft } of scrolled)
    document.getElementById(id)?.scrollTo(scrollLeft, scrollTop);
  const target = wasInNav
    ? nav.querySelector("[aria-current]")
    : focused && document.getElementById(focused);
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  document.title = `${main.querySelector("h1")?.textContent ?? ""} · questlab studio`;
}

addEventListener("hashchange", () => {
  forgetSaves();
  if (catalogue) show();
});
watchFiles(async () => {
  catalogue = await send("catalogue", {});
  show();
});
