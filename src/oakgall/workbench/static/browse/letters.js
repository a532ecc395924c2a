// One key gives an initial its letter. Saving goes on behind, in the order of the keys.
import { notify } from "../base.js";
import { decide } from "../decide.js";
import { byId } from "./forms.js";

const fields = [...document.querySelectorAll("[data-block]")];
let saving = Promise.resolve();
let unsaved = 0;

function save(field, letter) {
  const state = field.closest("figure").querySelector("output");
  field.value = letter;
  state.value = "saving…";
  unsaved += 1;
  saving = saving.then(async () => {
    try {
      await decide("letter", { block: +field.dataset.block, letter }, { quiet: true });
      state.value = letter ? "✓ saved" : "cleared";
    } catch (error) {
      state.value = "⚠ not saved";
      notify(error.message, { error: true });
    }
    unsaved -= 1;
  });
}

function goTo(place) {
  const next = fields[Math.max(place, 0)] ?? byId("onward");
  next.focus({ preventScroll: true });
  (next.closest("figure") ?? next).scrollIntoView({ block: "nearest" });
}

const columns = () => getComputedStyle(document.querySelector(".letters")).gridTemplateColumns.split(" ").length;

fields.forEach((field, place) => {
  // By input and not by key, so that Greek, accents and dead keys work.
  const typed = ({ data, isComposing }) => {
    if (isComposing) return;
    const letter = (data ?? field.value).trim().toUpperCase();
    save(field, letter);
    if (letter) goTo(place + 1);
  };
  field.addEventListener("input", typed);
  field.addEventListener("compositionend", typed);
  field.onfocus = () => field.select();
  field.onkeydown = (event) => {
    const steps = { " ": 1, Enter: 1, ArrowRight: 1, Backspace: -1, ArrowLeft: -1, ArrowDown: columns(), ArrowUp: -columns() };
    if (event.isComposing || event.altKey || event.metaKey) return;
    if (event.key in steps) goTo(place + steps[event.key]);
    else if (event.key !== "Delete") return;
    else if (field.value) save(field, "");
    event.preventDefault();
  };
});

if (fields.length) {
  fields[0].focus();
  byId("onward").onkeydown = (event) => {
    if (!["Backspace", "ArrowLeft", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    goTo(fields.length - 1);
  };
  byId("onward").onclick = async (event) => {
    event.preventDefault();
    await saving;
    location.assign(event.target.href);
  };
  onbeforeunload = (event) => void (unsaved && event.preventDefault());
}
