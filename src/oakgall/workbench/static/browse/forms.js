// What the views of books, pages and blocks share: paging by keys, undoing, and showing that a control is busy.
import { onKeys } from "../base.js";
import { decide } from "../decide.js";

export const byId = (id) => document.getElementById(id);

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

/** Call `work` with the form's values in place of sending it. */
export function onSubmit(form, work) {
  form.onsubmit = (event) => {
    event.preventDefault();
    return busy(form.querySelector("button"), () => work(Object.fromEntries(new FormData(form))));
  };
}

for (const button of document.querySelectorAll("[data-undo]")) {
  button.onclick = () => busy(button, () => decide("undo", { number: +button.dataset.undo }, { refresh: true }));
}

const turn = (way) => () => document.querySelector("dialog[open]") || document.querySelector(`a[rel=${way}]`)?.click();
onKeys({ n: turn("next"), p: turn("prev") });
