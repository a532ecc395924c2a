// Draw and adjust a box on a viewer, by pointer or by keys.
import { element } from "./base.js";

const LEAST = 4; // px on the screen; a shorter drag is a slip
const STEP = 4; // px on the screen for each press of an arrow
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = "Drag the box or its edges. Arrows move it, and with Shift they resize it.";

const clamp = (value, least, most) => Math.min(Math.max(Math.round(value), least), most);
const magnification = (viewer) => viewer.item.viewportToImageZoom(viewer.osd.viewport.getZoom());

function between(viewer, a, b) {
  const [x, y] = [clamp(Math.min(a.x, b.x), 0, viewer.width - 1), clamp(Math.min(a.y, b.y), 0, viewer.height - 1)];
  const [right, bottom] = [clamp(Math.max(a.x, b.x), x + 1, viewer.width), clamp(Math.max(a.y, b.y), y + 1, viewer.height)];
  return { x, y, width: right - x, height: bottom - y };
}

/** Return the box with the edges that `sides` names (n, e, s, w) shifted, or all of it if it names none. */
function shifted(viewer, box, sides, across, down) {
  if (!sides) {
    const x = clamp(box.x + across, 0, viewer.width - box.width);
    return { ...box, x, y: clamp(box.y + down, 0, viewer.height - box.height) };
  }
  const by = (side, distance) => (sides.includes(side) ? distance : 0);
  const far = { x: box.x + box.width + by("e", across), y: box.y + box.height + by("s", down) };
  return between(viewer, { x: box.x + by("w", across), y: box.y + by("n", down) }, far);
}

function onDrag(viewer, target, begin) {
  target.onpointerdown = (down) => {
    if (down.button) return;
    const [start, move] = [viewer.pointAt(down), begin(down)];
    target.setPointerCapture(down.pointerId);
    target.onpointermove = (event) => move(start, viewer.pointAt(event));
  };
  target.onlostpointercapture = () => (target.onpointermove = null);
}

export function drawBox(viewer) {
  viewer.layer.querySelector(".sheet")?.finish(null);
  const hint = "Drag a box, or press Enter for one in the middle. Escape cancels.";
  const sheet = element("div", { className: "sheet", tabIndex: 0, role: "application", ariaLabel: hint });
  const band = element("div", { className: "outline editing" });
  sheet.append(element("span", { className: "hint" }, hint));
  viewer.layer.append(sheet);
  sheet.focus();
  return new Promise((resolve) => {
    let box;
    sheet.finish = (result) => {
      sheet.remove();
      band.remove();
      resolve(result);
    };
    onDrag(viewer, sheet, () => (from, to) => viewer.place(band, (box = between(viewer, from, to))));
    sheet.onpointerup = () => {
      if (box && Math.min(box.width, box.height) * magnification(viewer) >= LEAST) sheet.finish(box);
      else band.remove();
    };
    sheet.onkeydown = (event) => {
      if (event.key === "Escape") sheet.finish(null);
      if (event.key !== "Enter") return;
      event.preventDefault();
      const { left, top, width, height } = sheet.getBoundingClientRect();
      const corner = (by) => viewer.pointAt({ clientX: left + width / 2 + by, clientY: top + height / 2 + by });
      sheet.finish(between(viewer, corner(-60), corner(60)));
    };
  });
}

export function adjustBox(viewer, box, onChange, onEnter) {
  const frame = element("div", { className: "outline editing", tabIndex: 0, role: "application", ariaLabel: HELP, title: HELP });
  const editor = { box, element: frame, remove: () => frame.remove() };
  const change = (changed) => {
    viewer.place(frame, (editor.box = changed));
    onChange?.(changed);
  };
  for (const sides of ["n", "e", "s", "w", "nw", "ne", "se", "sw"]) {
    frame.appendChild(element("i")).dataset.sides = sides;
  }
  onDrag(viewer, frame, (down) => {
    const [before, { sides }] = [editor.box, down.target.dataset];
    return (from, to) => change(shifted(viewer, before, sides, to.x - from.x, to.y - from.y));
  });
  frame.onkeydown = (event) => {
    if (event.key === "Enter" && onEnter) onEnter(editor.box);
    else if (ARROWS[event.key]) {
      const [across, down] = ARROWS[event.key].map((sign) => sign * Math.max(1, STEP / magnification(viewer)));
      change(shifted(viewer, editor.box, event.shiftKey ? "se" : "", across, down));
    } else return;
    event.preventDefault();
    event.stopPropagation();
  };
  viewer.place(frame, box);
  frame.focus({ preventScroll: true });
  return editor;
}
