import { api, counted, reload } from "../base.js";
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
  document.getElementById("remove").onclick = async () => {
    const leaves = counted(ticked().length, "leaf", "leaves");
    if (!confirm(`Remove ${leaves}, with any regions? Results stay, and so do files, but not copies of files that were dropped here.`)) return;
    for (const number of ticked()) await api("DELETE", `/inks/captures/${number}`);
    reload(`Removed ${leaves}.`, "/inks");
  };
}
