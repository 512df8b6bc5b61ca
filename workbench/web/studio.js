// The frame of the studio: the list of what there is, and the view that the address names.

import {
  currentPlace,
  followAddress,
  link,
  note,
  subjectOf,
  viewOf,
} from "./address.js";
import { button, fill, html } from "./dom.js";
import { adoptDrafts, useDraftsOf } from "./drafts.js";
import { gameView } from "./game.js";
import { hierarchyView } from "./hierarchy.js";
import { failure, header, quiet, section } from "./parts.js";
import { personasView } from "./personas.js";
import { questsView } from "./quests.js";
import { send, watchFiles } from "./server.js";
import { spaceView } from "./space.js";
import { isPressed, released, swap } from "./steady.js";
import { testsView } from "./testing.js";
import { paintedMap, tilePaintView, tilePlayView } from "./tiles.js";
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
    tests: testsView,
    "tile-play": tilePlayView,
    "tile-paint": tilePaintView,
  }),
);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));
/** @type {Catalogue} */
let catalogue;
let visit = new AbortController();
let shownView = "";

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
  const files = worlds.map(({ domain, problem, is_hierarchy }) => {
    return {
      name: problem,
      isBundled: false,
      place: {
        view: is_hierarchy ? "hierarchy" : "world",
        domain,
        problem,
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
      about: "Play or paint a map, and see where each persona goes on it.",
      entries: tiles.map(({ domain, problem, is_bundled }) => ({
        name: is_bundled ? domain : problem,
        isBundled: is_bundled,
        place: { view: "tile-play", domain, problem },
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
  const home = link("questlab studio", {});
  home.className = "home";
  const entry = (/** @type {Entry} */ { name, isBundled, place }) => {
    const mark =
      isBundled && catalogue.folder !== null && html("small", {}, " example");
    return link(
      [name === "." ? catalogue.folder : name.split("/").at(-1), mark],
      place,
      subjectOf(place) === subjectOf(here),
    );
  };
  const folderOf = (/** @type {Entry} */ { name }) =>
    name.split("/").slice(0, -1).join("/");
  const byFolder = (/** @type {Entry[]} */ entries) =>
    [...new Set(entries.map(folderOf))].sort().map((folder) => {
      const inside = entries.filter((one) => folderOf(one) === folder);
      const open =
        entries.length <= MOST_UNFOLDED ||
        inside.some(({ place }) => subjectOf(place) === subjectOf(here));
      return folder
        ? html(
            "details",
            { open, id: `folder-${entries[0].place.view}-${folder}` },
            html("summary", {}, folder),
            inside.map(entry),
          )
        : inside.map(entry);
    });
  const group = (/** @type {Group} */ { title, entries }) => [
    html("h2", {}, title),
    byFolder(entries),
  ];
  const skip = button("Skip to the view", () => main.focus(), {
    class: "skip",
  });
  const { length } = catalogue.unopened;
  const unopened =
    length > 0 &&
    html(
      "p",
      {},
      link(`Not listed: ${length} ${length === 1 ? "file" : "files"}`, {}),
    );
  return [skip, home, unopened, groups().map(group)];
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
    catalogue.unopened.length > 0 &&
      section(
        "Not listed",
        html(
          "ul",
          { id: "unopened" },
          catalogue.unopened.map(({ file, why }) =>
            html("li", {}, html("code", {}, file), `: ${why}.`),
          ),
        ),
      ),
    html("div", { class: "columns cards" }, cards),
  ];
}

/**
 * An address names a world. Which personas it has, and what was painted on it, may have changed since.
 * @param {AbortSignal} signal
 * @returns {Visit}
 */
function visitTo(signal) {
  const place = { ...currentPlace() };
  const isIt = (/** @type {Place} */ { domain, problem }) =>
    domain === place.domain && problem === place.problem;
  const isTiles = catalogue.tiles.some(({ domain }) => domain === place.domain);
  place.personas =
    catalogue.worlds.find(({ domain, problem }) => isIt({ domain, problem }))
      ?.personas ?? place.personas;
  if (isTiles) place.map = paintedMap(place);
  return { place, signal, catalogue, isTiles };
}

/** A view is built aside and then swapped in. */
async function show() {
  visit.abort();
  visit = new AbortController();
  const here = visitTo(visit.signal);
  const { place, signal } = here;
  main.ariaBusy = "true";
  const content = await (VIEWS.get(place.view) ?? homeView)(here).catch(
    failure,
  );
  if (signal.aborted) return;
  if (isPressed(document.body)) {
    // The release may change what there is to show, so the view is built again.
    await released(document.body);
    if (!signal.aborted) show();
    return;
  }
  main.ariaBusy = "false";
  swap(nav, navigation(place));
  if (shownView === viewOf(place)) {
    // What comes late would otherwise shorten the page for a moment, and so scroll it.
    main.style.minHeight = `${main.offsetHeight}px`;
    swap(main, content);
  } else {
    const wasOnTab = main.contains(document.activeElement);
    main.style.minHeight = "";
    fill(main, content).parentElement?.scrollTo(0, 0);
    nav
      .querySelector("[aria-current=true]")
      ?.scrollIntoView({ block: "nearest" });
    const tab = main.querySelector(".tabs [aria-current=true]");
    if (wasOnTab)
      (tab instanceof HTMLElement ? tab : main).focus({ preventScroll: true });
  }
  shownView = viewOf(place);
  document.title = `${main.querySelector("h1")?.textContent ?? ""} · questlab studio`;
}

const { drafts } = currentPlace();
if (drafts) {
  adoptDrafts(drafts);
  note({ drafts: undefined });
}
followAddress(() => catalogue && show());
watchFiles(async () => {
  catalogue = await send("catalogue", {});
  useDraftsOf(catalogue.folder);
  show();
});
