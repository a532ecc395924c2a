// Two pictures in two viewers with one zoom. The stylesheet sets them side by side, or one on the other.
import { onKeys } from "../base.js";
import { openViewer } from "../viewer.js";
import { addressWith, carried } from "./pictures.js";

const BEAT = 500; // ms for each picture of the flicker: well under the three flashes a second that can do harm

const lightbox = document.getElementById("lightbox");
const [panes, buttons] = [lightbox.querySelector(".panes"), [...lightbox.querySelectorAll(".modes button")]];
const [pause, flip, swipe] = ["pause", "flip", "swipe"].map((id) => document.getElementById(id));
const viewers = [];
let wanted = new URLSearchParams(location.search).get("mode");
let pair, leader, timer;
let drawn = Promise.resolve();

/** Show the answer of /api/compare, in the mode that the user last chose. */
export function showPair(compared) {
  pair = compared;
  return redraw(true);
}

export function setBusy() {
  lightbox.ariaBusy = true;
}

// One after another, so that a slow picture cannot land on top of a later one.
function redraw(isNew) {
  return (drawn = drawn.catch(() => {}).then(() => draw(isNew)));
}

function modeToShow() {
  if (!pair.overlay) return "printed";
  if (buttons.some(({ value }) => value === wanted)) return wanted;
  return pair.judgement.verdict === "different" ? "printed" : "side";
}

async function draw(isNew) {
  const [mode, before, sides] = [modeToShow(), lightbox.dataset.mode, [pair.a, pair.b]];
  const blended = { overlay: pair.overlay, differences: pair.disagreement }[mode];
  const images = sides.map((side) => blended ?? (mode === "printed" ? side.printed : side.aligned));
  const kept = isNew || [mode, before].includes("printed") ? null : closeUp();
  leader = null;
  lightbox.dataset.mode = mode;
  panes.classList.toggle("wide", sides.every(({ about }) => about.shown.width > 1.4 * about.shown.height));
  for (const button of buttons) {
    Object.assign(button, { ariaPressed: button.value === mode, disabled: !pair.overlay && button.value !== mode });
  }
  for (const note of lightbox.querySelectorAll("[data-for]")) note.hidden = note.dataset.for !== mode;
  for (const [place, image] of images.entries()) await fill(place, image, mode === "printed" && sides[place], kept);
  leader = viewers[0];
  keepInStep();
  flicker(mode === "flicker" && !matchMedia("(prefers-reduced-motion)").matches);
  if (isNew) lightbox.ariaBusy = false;
}

/** Return what is in view, unless that is the whole picture. */
function closeUp() {
  const { viewport } = (leader ?? viewers[0]).osd;
  if (viewport.getZoom() < 1.02 * viewport.getHomeZoom()) return null;
  return { zoom: viewport.getZoom() * viewport.getContainerSize().x, centre: viewport.getCenter() };
}

async function fill(place, image, side, kept) {
  if (!viewers[place]) viewers[place] = link(await openViewer(panes.children[place], { image }));
  else {
    viewers[place].layer.replaceChildren();
    await viewers[place].show({ image });
  }
  const viewer = viewers[place];
  const { viewport } = viewer.osd;
  fitPane(viewer);
  if (kept) viewport.zoomTo(kept.zoom / viewport.getContainerSize().x, null, true).panTo(kept.centre, true);
  else viewport.goHome(true);
  if (side?.part) viewer.outline(carried(side.part, side.about.shown, viewer), { label: "agrees" });
}

// Left to itself a viewer notices its new size a frame later, and then moves the picture.
function fitPane({ osd }) {
  osd.viewport.resize(new OpenSeadragon.Point(osd.element.clientWidth || 1, osd.element.clientHeight || 1));
  osd.forceRedraw();
}

/** Whichever viewer was touched last leads. */
function link(viewer) {
  viewer.osd.autoResize = false;
  viewer.osd.viewport.maxZoomPixelRatio = 12;
  const host = viewer.layer.parentElement;
  for (const name of ["pointerdown", "wheel", "keydown", "click"]) host.addEventListener(name, () => (leader &&= viewer), true);
  viewer.osd.addHandler("viewport-change", keepInStep);
  return viewer;
}

function keepInStep() {
  if (!leader || lightbox.dataset.mode === "printed") return;
  const [from, to] = [leader, viewers.find((other) => other !== leader)].map(({ osd }) => osd.viewport);
  if (from.getZoom(true) === to.getZoom() && from.getCenter(true).equals(to.getCenter())) return;
  to.zoomTo(from.getZoom(true), null, true).panTo(from.getCenter(true), true);
}

function flicker(running) {
  clearInterval(timer);
  timer = running && setInterval(() => panes.classList.toggle("flipped"), BEAT);
  pause.textContent = running ? "Pause" : "Play";
}

for (const button of buttons) {
  button.onclick = () => {
    history.replaceState(null, "", addressWith({ mode: (wanted = button.value) }));
    if (pair) redraw(false);
  };
}
pause.onclick = () => flicker(!timer);
flip.onclick = () => {
  flicker(false);
  panes.classList.toggle("flipped");
};
swipe.oninput = () => panes.style.setProperty("--swipe", `${swipe.value}%`);
const divider = panes.querySelector(".divider");
divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
divider.onpointermove = (event) => {
  if (!divider.hasPointerCapture(event.pointerId)) return;
  const { left, width } = panes.getBoundingClientRect();
  swipe.value = (100 * (event.clientX - left)) / width;
  swipe.oninput();
};
addEventListener("resize", () => pair && redraw(false));
onKeys({ f: flip.onclick, F: flip.onclick, ...Object.fromEntries(buttons.map((button, place) => [place + 1, () => button.click()])) });
