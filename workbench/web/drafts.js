// What the user has done and not saved. It outlives a view, a reload and the tab.

/** @type {Map<string, string>} What the browser had no room for. */
const unstored = new Map();
let prefix = "questlab:";

/** @param {string | null} folder Another studio may have had the same port. */
export function useDraftsOf(folder) {
  prefix = `questlab:${JSON.stringify(folder)}:`;
}

/**
 * @template T
 * @param {unknown[]} name
 * @param {T} blank Its value until one is set.
 */
export function draft(name, blank) {
  const key = prefix + JSON.stringify(name);
  return {
    /** @returns {T} */
    get() {
      const text = unstored.get(key) ?? localStorage.getItem(key);
      return text === null ? blank : JSON.parse(text);
    },
    /** @param {T} value */
    set(value) {
      const text = JSON.stringify(value);
      try {
        localStorage.setItem(key, text);
        unstored.delete(key);
      } catch {
        unstored.set(key, text);
      }
    },
  };
}

/** @returns {[string, string][]} To take to a studio on another port, which the browser keeps apart. */
export const allDrafts = () =>
  [...Object.entries(localStorage), ...unstored].filter(([key]) =>
    key.startsWith(prefix),
  );

/** @param {[string, string][]} drafts */
export function adoptDrafts(drafts) {
  for (const [key, text] of drafts)
    if (key.startsWith("questlab:")) localStorage.setItem(key, text);
}

addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) event.preventDefault();
});
