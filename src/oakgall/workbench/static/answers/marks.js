// Leaf through a block's impressions, and confirm, reject or draw its marks.
import { api, busy, onKeys } from "../base.js";
import { byId, onSubmit } from "../browse/forms.js";
import { decide } from "../decide.js";

const MIN_DRAWN = 2; // px of the pictures; less is a click
const AROUND = 18; // px that are shown round a mark

const { block, shown } = byId("marks").dataset;
const [table, step, form] = ["table", "step", "judge"].map(byId);
const cards = [...form.querySelectorAll("[data-impression]")];
const marks = await api("GET", `/blocks/${block}/marks?shown=${shown}`);
let chosen, start;

function leafTo(place) {
  step.value = place;
  const pictureAt = (at) => cards[Math.max(0, at)].querySelector("image").getAttribute("href");
  byId("this").setAttribute("href", pictureAt(step.valueAsNumber));
  byId("before").setAttribute("href", pictureAt(step.valueAsNumber - 1));
  byId("caption").value = `${step.valueAsNumber + 1} of ${cards.length}. ${cards[step.valueAsNumber].dataset.caption}`;
}

function place(rect, box) {
  for (const [side, length] of Object.entries(box)) rect.setAttribute(side, length);
}

function choose(mark) {
  chosen = mark;
  const { x, y, width, height } = mark.box;
  const side = Math.max(width, height) + 2 * AROUND;
  for (const card of cards) {
    const impression = Number(card.dataset.impression);
    card.querySelector("svg").setAttribute("viewBox", `${x + (width - side) / 2} ${y + (height - side) / 2} ${side} ${side}`);
    place(card.querySelector("rect"), { x: x - 4, y: y - 4, width: width + 8, height: height + 8 });
    const state = ["lost", "whole"].find((state) => mark[state].includes(impression)) ?? "";
    card.querySelector(`[value="${state}"]`).checked = true;
  }
  for (const part of document.querySelectorAll("[data-mark]")) {
    const isChosen = part.classList.toggle("chosen", Number(part.dataset.mark) === mark.number);
    if (part.matches("button")) part.ariaPressed = isChosen;
  }
  if (mark.number) place(byId("drawn"), { width: 0, height: 0 });
  form.querySelector("h2").textContent = mark.name[0].toUpperCase() + mark.name.slice(1);
  byId("reject").hidden = !mark.number;
  form.hidden = false;
}

function onPage(impression) {
  const { x, y, width, height } = chosen.box;
  return api("GET", `/blocks/${block}/laid/${impression}/box?at=${[x, y, width, height]}&shown=${shown}`);
}

function pointAt(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(table.getScreenCTM().inverse());
  const { width, height } = table.viewBox.baseVal;
  return { x: Math.round(Math.min(Math.max(x, 0), width)), y: Math.round(Math.min(Math.max(y, 0), height)) };
}

function boxTo(event) {
  const end = pointAt(event);
  return { x: Math.min(start.x, end.x), y: Math.min(start.y, end.y), width: Math.abs(start.x - end.x), height: Math.abs(start.y - end.y) };
}

table.addEventListener("pointerdown", (event) => {
  start = pointAt(event);
  table.setPointerCapture(event.pointerId);
});
table.addEventListener("pointermove", (event) => start && place(byId("drawn"), boxTo(event)));
table.addEventListener("pointerup", (event) => {
  const box = start && boxTo(event);
  start = undefined;
  if (box && Math.min(box.width, box.height) >= MIN_DRAWN) choose({ name: "a new mark", box, lost: [], whole: [], decision: 0 });
});

onSubmit(form, async (states) => {
  const having = (state) => Object.keys(states).filter((impression) => states[impression] === state).map(Number);
  const [lost, whole] = ["lost", "whole"].map(having);
  if (!lost.length || !whole.length) throw new Error("Say where the wood is lost, and where it is whole: at least one of each.");
  await decide("mark", { box: await onPage(lost[0]), lost, whole, replaces: chosen.decision }, { refresh: true });
});
byId("reject").addEventListener("click", () => busy(byId("reject"), async () => {
  const [impression] = chosen.lost;
  await decide("no_mark", { impression, box: await onPage(impression), replaces: chosen.decision }, { refresh: true });
}));
for (const button of document.querySelectorAll("button[data-mark]")) {
  button.addEventListener("click", () => choose(marks.find((mark) => mark.number === Number(button.dataset.mark))));
}
byId("overlay").addEventListener("change", (event) => table.classList.toggle("overlaid", event.target.checked));
step.addEventListener("input", () => leafTo(step.valueAsNumber));
onKeys({ ArrowLeft: () => leafTo(step.valueAsNumber - 1), ArrowRight: () => leafTo(step.valueAsNumber + 1) });

leafTo(0);
if (marks.length) choose(marks.find((mark) => !mark.decision) ?? marks[0]);
