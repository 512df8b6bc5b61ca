// What scripts add to a report: tables that sort, and worlds that open. It reads without them.

import { button, fill, html } from "./dom.js";
import { viewer } from "./viewer.js";

/** @type {Map<string, Replay>} */
const replays = new Map(
  JSON.parse(document.getElementById("replays")?.textContent ?? "[]"),
);
const dialog = document.body.appendChild(
  html("dialog", { "aria-label": "A world" }),
);

/**
 * @param {string} name
 * @param {Replay} replay
 */
function openWorld(name, replay) {
  const close = button("Close", () => (location.hash = "closed"));
  fill(
    dialog,
    html("header", {}, html("h3", {}, name), close),
    viewer(replay).element,
  );
  dialog.showModal();
}

function followAddress() {
  const name = new URLSearchParams(location.hash.slice(1)).get("world") ?? "";
  const replay = replays.get(name);
  if (replay) openWorld(name, replay);
  else dialog.close();
}

/**
 * Numbers go by their value and before any text. Empty cells come last either way.
 * @param {string} one
 * @param {string} other
 * @param {number} direction
 */
function compare(one, other, direction) {
  if (!one || !other) return Number(!one) - Number(!other);
  const [a, b] = [one, other].map(parseFloat);
  const byValue = Number(isNaN(a)) - Number(isNaN(b)) || a - b;
  return (
    direction * (byValue || one.localeCompare(other, "en", { numeric: true }))
  );
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} head
 */
function sortBy(table, head) {
  const direction = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  head.ariaSort = direction > 0 ? "ascending" : "descending";
  const text = (/** @type {HTMLTableRowElement} */ row) =>
    row.cells[head.cellIndex].textContent ?? "";
  for (const body of table.tBodies) {
    fill(
      body,
      [...body.rows].sort((a, b) => compare(text(a), text(b), direction)),
    );
  }
}

for (const table of document.querySelectorAll("table")) {
  for (const head of table.querySelectorAll("th")) {
    const namesWorlds = ["genome", "world"].includes(head.textContent ?? "");
    for (const row of namesWorlds ? table.rows : []) {
      const cell = row.cells[head.cellIndex];
      const world = cell.textContent ?? "";
      if (replays.has(world))
        fill(
          cell,
          html("a", { href: `#${new URLSearchParams({ world })}` }, world),
        );
    }
    if (!table.classList.contains("sequence"))
      fill(
        head,
        button(head.textContent, () => sortBy(table, head)),
      );
  }
}
dialog.addEventListener("cancel", () => (location.hash = "closed"));
addEventListener("hashchange", followAddress);
followAddress();
