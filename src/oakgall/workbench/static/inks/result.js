// A result's leaves, with its regions or its passages outlined.
import { api, onKeys, reload } from "../base.js";
import { openViewer } from "../viewer.js";
import { asked, remember } from "./asking.js";

const [host, select, back, boxes] = ["viewer", "leaf", "back", "boxes"].map((id) => document.getElementById(id));
const { key, leaves, marks } = JSON.parse(host.dataset.shown);
const modes = [...document.querySelectorAll("[data-mode]")];
let mode = modes.length && (asked.get("mode") ?? (boxes && "map")) === "map" ? "map" : "photograph";
let [outlines, chosen] = [[], null];
if (leaves[asked.get("leaf") - 1]) select.value = Number(asked.get("leaf"));

if (boxes) {
  Object.assign(boxes, { checked: asked.get("boxes") !== "no", onchange: outline });
  host.classList.add("survey");
}

const source = () => ({ image: `/api/inks/results/${key}/leaves/${select.value}/${mode}` });
const viewer = await openViewer(host, source());

/** The picture is a reduced copy, and boxes are in the capture's pixels. */
function reduced(box) {
  const scale = viewer.width / leaves[select.value - 1].width;
  return Object.fromEntries(Object.entries(box).map(([side, length]) => [side, length * scale]));
}

function outline() {
  const leaf = leaves[select.value - 1];
  for (const outline of outlines) outline.remove();
  const shown = marks.filter((mark) => mark.capture === leaf.name && (mark === chosen || (!mark.usual && boxes?.checked !== false)));
  outlines = shown.map((mark) => viewer.outline(reduced(mark.box), mark));
  outlines[shown.indexOf(chosen)]?.classList.add("chosen");
  for (const button of modes) button.ariaPressed = button.dataset.mode === mode;
  Object.assign(back, { hidden: !leaf.kept, href: `/inks/captures/${leaf.kept}` });
  remember("leaf", leaves.length > 1 && select.value);
  remember("boxes", boxes?.checked === false && "no");
  remember("mode", modes.length && mode);
}

async function show(newMode = mode) {
  mode = newMode;
  await viewer.show(source());
  outline();
}

function turnTo(name) {
  select.value = leaves.findIndex((leaf) => leaf.name === name) + 1;
  return show();
}

const whole = () => viewer.osd.viewport.goHome(true);
select.onchange = () => show().then(whole);
for (const button of modes) button.onclick = () => show(button.dataset.mode);
for (const button of document.querySelectorAll("[data-leaf]")) button.onclick = () => turnTo(button.dataset.leaf).then(whole);
for (const button of document.querySelectorAll("[data-group]")) {
  const own = marks.filter((mark) => mark.group === Number(button.dataset.group));
  button.disabled = !own.length;
  button.onclick = async () => {
    const next = (chosen = own[(own.indexOf(chosen) + 1) % own.length]);
    await turnTo(next.capture);
    if (next === chosen) viewer.zoomTo(reduced(next.box), { margin: 1 });
  };
}
if (modes.length) onKeys({ m: () => show(mode === "map" ? "photograph" : "map") });
document.getElementById("remove").onclick = async () => {
  if (!confirm("Remove this result from the collection and its report?")) return;
  await api("DELETE", `/inks/results/${key}`);
  reload("The result was removed.", "/inks");
};
outline();
