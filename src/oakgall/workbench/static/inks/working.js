// Slow work on inks: say that it is going on, and let it be cancelled.
import { api, element, follow, notify, reload } from "../base.js";

/** Run `start(show)`, which gives a job, behind a dialog. Resolves to its result, or to null if cancelled. */
export async function work(start) {
  const [step, bar] = [element("p", { role: "status" }, "Starting…"), element("progress")];
  const stop = element("button", {}, "Cancel");
  const dialog = element("dialog", { className: "busy", ariaLabel: "Working" }, step, bar, stop);
  const show = (now) => {
    if (stop.disabled) return;
    step.textContent = now.total > 1 ? `${now.step}: ${now.done} of ${now.total}` : `${now.step}…`;
    if (now.total > 1) Object.assign(bar, { max: now.total, value: now.done });
    else bar.removeAttribute("value");
  };
  let job;
  const cancel = () => job && api("POST", `/jobs/${job.number}/cancel`);
  stop.onclick = dialog.oncancel = (event) => {
    event.preventDefault();
    stop.disabled = true;
    step.textContent = "Stopping after this step…";
    cancel();
  };
  document.body.append(dialog);
  dialog.showModal();
  try {
    job = await start((now) => {
      if (stop.disabled) throw new Error("Cancelled.");
      show(now);
    });
    if (stop.disabled) await cancel();
    job = await follow(job, show);
    if (job.state === "done") return job.result;
    notify("Cancelled.");
    return null;
  } finally {
    dialog.close();
    dialog.remove();
  }
}

/** Bring captures, and go to the one or to the list. */
export async function bring(start) {
  const brought = await work(start);
  if (!brought) return;
  const { numbers, failures } = brought;
  const address = numbers.length > 1 ? `/inks?ticked=${numbers}` : `/inks/captures/${numbers[0]}`;
  if (failures.length) alert(`These could not be read. The rest were brought.\n\n${failures.join("\n\n")}`);
  reload("", address);
}

/** Make each question's button ask it about the captures that `chosen()` gives. */
export function askAbout(chosen) {
  for (const button of document.querySelectorAll("[data-question]")) {
    button.onclick = async () => {
      const [{ question }, method] = [button.dataset, document.getElementById("method").value];
      const answer = await work(async () => api("POST", "/inks/results", { question, method, captures: await chosen() }));
      if (answer) location.assign(`/inks/results/${answer.key}`);
    };
  }
}

export const asked = new URLSearchParams(location.search);

/** Put the view's state in its address, so that it can be bookmarked. */
export function remember(name, value) {
  if (value) asked.set(name, value);
  else asked.delete(name);
  history.replaceState(null, "", asked.size ? `?${asked}` : location.pathname);
}
