// Record a decision, and tell the user.
import { api, busy, notify, reload } from "./base.js";

let isLeaving = false; // so that a second click, before the view has loaded again, decides nothing
addEventListener("pageshow", () => (isLeaving = false));

/**
 * Post a decision, such as `decide("join", { a: 3, b: 9 })`; the names are those of `oakgall.Decider`.
 * Return `{ decision, message, contradictions }`. With `refresh`, the view is loaded again, or, if that
 * is an address, the one there. With `quiet`, only a contradiction is shown.
 */
export async function decide(action, fields = {}, { refresh = false, quiet = false } = {}) {
  if (isLeaving) return new Promise(() => {});
  const answer = await api("POST", `/decisions/${action}`, fields);
  const clashes = answer.contradictions.length > 0;
  const message = [answer.message, ...answer.contradictions].join("\n");
  isLeaving = Boolean(refresh);
  if (refresh) reload(message, refresh === true ? undefined : refresh);
  else if (clashes || !quiet) notify(message, { error: clashes });
  return answer;
}

for (const button of document.querySelectorAll("[data-undo]")) {
  const refresh = button.closest("[data-after-undo]")?.dataset.afterUndo ?? true;
  button.onclick = () => busy(button, () => decide("undo", { number: +button.dataset.undo }, { refresh }));
}
