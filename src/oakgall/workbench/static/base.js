// What every view shares: calling the API, saying how that went, and following a job.

/** Call the JSON API. A Blob is sent as it is, and any other body as JSON. */
export async function api(method, path, body) {
  const asJson = body !== undefined && !(body instanceof Blob);
  const request = { method, body: asJson ? JSON.stringify(body) : body };
  if (asJson) request.headers = { "Content-Type": "application/json" };
  const response = await fetch(`/api${path}`, request).catch(() => {
    throw new Error("The workbench has stopped. Open it again by its launcher.");
  });
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = await (isJson ? response.json() : response.text());
  if (!response.ok) throw new Error(answer.detail ?? answer);
  return answer;
}

let fading;

/** Say something at the foot of the window. An error stays until it is clicked or Escape is pressed. */
export function notify(message, { error = false } = {}) {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  notice.className = error ? "error" : "";
  notice.hidden = false;
  clearTimeout(fading);
  if (!error) fading = setTimeout(dismiss, 5000);
}

function dismiss() {
  document.getElementById("notice").hidden = true;
}

/** Load this view again, or another, and say something once it is there. */
export function reload(message, address) {
  if (message) sessionStorage.setItem("notice", message);
  if (address) location.assign(address);
  else location.reload();
}

/** Wait for a job, telling `onProgress` how it stands. Return it when it is done or cancelled. */
export async function follow(job, onProgress = () => {}) {
  while (job.state === "running" || job.state === "cancelling") {
    onProgress(job);
    await new Promise((resolve) => setTimeout(resolve, 250));
    job = await api("GET", `/jobs/${job.number}`);
  }
  if (job.state === "failed") throw new Error(job.error);
  return job;
}

export const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const bookAddress = (book) => `/books/view?${new URLSearchParams({ book })}`;

/** Do some work once at a time, with the control marked as busy. */
export async function busy(control, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work();
  } finally {
    control.ariaBusy = null;
  }
}

/** Make an element. Strings among its children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Run `actions[key]` when that key is pressed outside a field. */
export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const typing = event.target.closest("input:not([type=range],[type=radio],[type=checkbox]), textarea, select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

// So no view needs to catch a failed call: the user is told why, in the server's words.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason?.message ?? String(event.reason), { error: true });
});
// A double click is one action, even if the first click has brought another button under the pointer.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not([data-repeats], .viewer-buttons *)")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}
addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
document.getElementById("notice").addEventListener("click", dismiss);
if (sessionStorage.getItem("notice")) notify(sessionStorage.getItem("notice"));
sessionStorage.removeItem("notice");
