// What the views of books, pages and blocks share: forms, and paging by keys.
import { busy, onKeys } from "../base.js";
import "../decide.js";

export const byId = (id) => document.getElementById(id);

/** Call `work` with the form's values in place of sending it. */
export function onSubmit(form, work) {
  form.onsubmit = (event) => {
    event.preventDefault();
    return busy(form.querySelector("button"), () => work(Object.fromEntries(new FormData(form))));
  };
}

const turn = (way) => () => document.querySelector("dialog[open]") || document.querySelector(`a[rel=${way}]`)?.click();
onKeys({ n: turn("next"), p: turn("prev") });
