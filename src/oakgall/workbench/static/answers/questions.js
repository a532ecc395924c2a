// Suggest books; run an export and save its file; merge two spellings of a printer.
import { api, element, follow, notify } from "../base.js";
import { decide } from "../decide.js";

const SUGGESTED = 30;

for (const field of document.querySelectorAll("[list=books]")) {
  const suggest = async (text) => {
    const typed = field.value;
    const { items } = await api("GET", `/books?${new URLSearchParams({ text, limit: SUGGESTED })}`);
    const option = ({ book }) => new Option([book.name, book.title, book.printer, book.date].filter(Boolean).join(" · "), book.name);
    if (field.value === typed) field.list.replaceChildren(...items.map(option));
    return items.map(({ book }) => book.name);
  };
  field.onfocus = () => (field.select(), suggest(""));
  field.oninput = () => suggest(field.value);
  // Words that fit one book stand for it.
  field.form.onsubmit = async (event) => {
    event.preventDefault();
    const names = await suggest(field.value);
    if (names.length === 1) [field.value] = names;
    field.form.submit();
  };
}

for (const button of document.querySelectorAll("[data-form]")) {
  const bar = button.closest("tr").querySelector("progress");
  button.addEventListener("click", async () => {
    button.disabled = true;
    bar.hidden = false;
    try {
      const printer = button.closest("tr").querySelector("input")?.value || null;
      const started = await api("POST", "/documents/exports", { form: button.dataset.form, printer });
      const job = await follow(started, ({ done, total }) => total && (bar.value = done / total));
      element("a", { href: `/api/documents/exports/${job.number}`, download: "" }).click();
      const { remarks, failures } = job.result;
      if (remarks.length) notify([...remarks, `The first: ${failures[0]}`].join("\n"), { error: true });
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
