// Run an export and save its file; merge two spellings of a printer.
import { api, element, follow, notify } from "../base.js";
import { decide } from "../decide.js";

for (const button of document.querySelectorAll("[data-form]")) {
  const bar = button.closest("tr").querySelector("progress");
  button.addEventListener("click", async () => {
    button.disabled = true;
    bar.hidden = false;
    try {
      const printer = button.closest("tr").querySelector("select")?.value || null;
      const started = await api("POST", "/documents/exports", { form: button.dataset.form, printer });
      const job = await follow(started, ({ done, total }) => total && (bar.value = done / total));
      element("a", { href: `/api/documents/exports/${job.number}`, download: "" }).click();
      if (job.result.failures.length) notify(job.result.failures.slice(0, 8).join("\n"), { error: true });
    } finally {
      button.disabled = false;
      bar.hidden = true;
    }
  });
}

document.getElementById("merge")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { spelling, name } = Object.fromEntries(new FormData(event.target));
  if (spelling === name) throw new Error("Choose two different spellings.");
  await decide("printer", { spelling, name }, { refresh: true });
});
