// A field for a name, and a button. It asks before it replaces anything.

import { currentPlace, subjectOf } from "./address.js";
import { button, fill, html } from "./dom.js";
import { draft } from "./drafts.js";
import { failure, row } from "./parts.js";
import { Refusal, send } from "./server.js";

/** @type {Map<string, { body: string, words: Child }>} Saving changes the folder, and so shows the view anew. */
const lastSaved = new Map();

/** @param {unknown} error */
const questionOf = (error) =>
  error instanceof Refusal && error.faults[0].code === "file-exists"
    ? error.message
    : undefined;

/**
 * @param {string} label
 * @param {string} request
 * @param {string} suggestion
 * @param {() => object} body
 * @param {(name: string) => Child | void} onSaved What it returns follows the news.
 */
export function saver(label, request, suggestion, body, onSaved = () => {}) {
  const key = request + subjectOf(currentPlace());
  const name = draft(["name", key], suggestion);
  const field = html("input", {
    type: "text",
    value: name.get(),
    id: request,
    "data-own": true,
    "aria-label": "The name to save under",
    input: () => name.set(field.value),
    keydown: (/** @type {KeyboardEvent} */ { key }) =>
      key === "Enter" && save(),
  });
  const last = lastSaved.get(key);
  const outcome = html(
    "div",
    { role: "status", class: "outcome" },
    last?.body === JSON.stringify(body()) && last.words,
  );

  /** @param {string} [answered] The question to which the user said "Replace". */
  async function save(answered) {
    const content = body();
    const wanted = { ...content, name: field.value };
    try {
      const saved = await send(request, wanted).catch((error) => {
        // Other files may be there by now, and then the user is asked again.
        if (!answered || questionOf(error) !== answered) throw error;
        return send(request, { ...wanted, replace: true });
      });
      const words = [`Saved as ${saved}. `, onSaved(saved) ?? null];
      lastSaved.set(key, { body: JSON.stringify(content), words });
      name.set((field.value = saved));
      if (outcome.contains(document.activeElement)) control.focus();
      fill(outcome, words);
    } catch (error) {
      const question = questionOf(error);
      fill(
        outcome,
        question
          ? row(
              question,
              button("Replace", () => save(question)),
            )
          : failure(error, save.bind(null, undefined)),
      );
    }
  }
  const control = button(label, () => save(), { id: `do-${request}` });
  return html("div", {}, row(field, control), outcome);
}
