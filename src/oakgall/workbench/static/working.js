// Slow work behind a dialog that says how it stands, and lets it be cancelled.
import { api, element, follow, notify } from "./base.js";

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
    step.textContent = "Stopping…";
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
