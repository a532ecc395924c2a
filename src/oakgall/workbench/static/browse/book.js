// The dialogues that change a book.
import { api, bookAddress, reload } from "../base.js";
import { decide } from "../decide.js";
import { showFindings } from "./findings.js";
import { byId, onSubmit } from "./forms.js";

const book = byId("book").dataset.name;

const actions = {
  async describe(values) {
    const fields = [...document.querySelectorAll("[data-other]")];
    const other = Object.fromEntries(fields.map((field) => [field.dataset.other, field.value.trim()]));
    const details = Object.fromEntries(Object.entries(values).map(([field, text]) => [field, text.trim()]));
    await api("PUT", "/books", { ...details, name: book, other });
    reload("The catalogue data is saved.");
  },
  scale: ({ dpi, height, page }) => decide("scale", { book, page, dpi: +dpi || null, height: +height || null }, { refresh: true }),
  async rename({ name }) {
    const { listed } = await api("POST", "/books/rename", { book, name });
    reload("The book has its new name.", bookAddress(listed.book.name));
  },
  async divide(values) {
    await api("POST", "/books/divide", { book, ...values });
    reload("These pages are now a book of their own.", bookAddress(values.name));
  },
  async remove({ decisions }) {
    await api("POST", "/books/remove", { book, decisions: +decisions });
    reload(`${book} has been removed.`, "/books");
  },
};

for (const button of document.querySelectorAll("[data-opens]")) {
  const dialog = byId(button.dataset.opens);
  const problem = dialog.querySelector("[role=alert]");
  button.onclick = () => dialog.showModal();
  dialog.querySelector("[data-closes]").onclick = () => dialog.close();
  dialog.onclose = () => {
    dialog.querySelector("form").reset();
    problem.textContent = "";
  };
  onSubmit(dialog.querySelector("form"), (values) => actions[dialog.id](values).catch((error) => (problem.textContent = error.message)));
}
showFindings(book);
