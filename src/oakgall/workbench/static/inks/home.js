import { askAbout, asked, remember } from "./asking.js";

const boxes = [...document.querySelectorAll("[name=capture]")];
const all = document.getElementById("all");
const ticked = () => boxes.filter((box) => box.checked).map((box) => Number(box.value));

function update() {
  remember("ticked", ticked().join());
  all.checked = ticked().length === boxes.length;
  for (const button of document.querySelectorAll("[data-least]")) button.disabled = ticked().length < button.dataset.least;
}

if (all) {
  const before = asked.get("ticked")?.split(",") ?? [];
  for (const box of boxes) Object.assign(box, { checked: before.includes(box.value), onchange: update });
  all.onchange = () => {
    for (const box of boxes) box.checked = all.checked;
    update();
  };
  update();
  askAbout(ticked);
}
