// A zoom viewer with outlines. A box is {x, y, width, height}, in the picture's own pixels.
import { element } from "./base.js";
import { adjustBox, drawBox } from "./boxes.js";

const TILE = 512; // px, as in tiles.py

await Promise.all(
  [
    element("script", { src: "/static/vendor/openseadragon/openseadragon.min.js" }),
    element("link", { rel: "stylesheet", href: "/static/viewer.css" }),
  ].map((tag) => new Promise((onload) => document.head.append(Object.assign(tag, { onload })))),
);

export const boxText = (box) => [box.x, box.y, box.width, box.height].join();

export function parseBox(text) {
  const [x, y, width, height] = text.split(",").map(Number);
  return { x, y, width, height };
}

/**
 * Fill `host`, which needs a height, with a viewer. `source` is {image: ADDRESS}, or
 * {tiles: ADDRESS, width, height} where the address may have a query.
 */
export async function openViewer(host, source) {
  const viewer = new Viewer(host);
  await viewer.show(source);
  return viewer;
}

function tileSource({ image, tiles, width, height }) {
  if (image) return { type: "image", url: image };
  const [path, query] = tiles.split("?");
  const halvingsTo = (side) => Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / side)));
  const maxLevel = halvingsTo(1);
  const getTileUrl = (level, x, y) => `${path}/${maxLevel - level}/${x}/${y}${query ? `?${query}` : ""}`;
  return { width, height, tileSize: TILE, minLevel: maxLevel - halvingsTo(TILE), maxLevel, getTileUrl };
}

class Viewer {
  #placed = new Map(); // each element over the picture, with its box and what a click inside does

  constructor(host) {
    const canvas = element("div", { className: "viewer-canvas" });
    this.layer = element("div", { className: "viewer-layer" });
    const zoom = (factor) => () => this.osd.viewport.zoomBy(factor).applyConstraints();
    const button = (text, name, onclick) => element("button", { type: "button", title: name, ariaLabel: name, onclick }, text);
    this.buttons = element(
      "div",
      { className: "viewer-buttons" },
      button("+", "Zoom in", zoom(1.6)),
      button("−", "Zoom out", zoom(1 / 1.6)),
      button("Fit", "Fit the whole picture", () => this.osd.viewport.goHome()),
    );
    host.classList.add("viewer");
    host.append(canvas, this.layer, this.buttons);
    this.osd = OpenSeadragon({
      element: canvas,
      drawer: "canvas",
      showNavigationControl: false,
      maxZoomPixelRatio: 6,
      animationTime: matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.4,
      imageLoaderLimit: 3, // of the browser's six connections, so that slow tiles hold nothing else up
      timeout: 180_000,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
    });
    this.osd.canvas.role = "application";
    this.osd.canvas.ariaLabel = "Picture. The arrow keys pan, and + and - zoom.";
    for (const name of ["viewport-change", "after-resize"]) this.osd.addHandler(name, () => this.#arrange());
    this.osd.addHandler("canvas-click", (event) => event.quick && this.#click(event.originalEvent));
    // Its letters turn and mirror the picture, which the outlines would not follow.
    this.osd.addHandler("canvas-key", (event) => {
      if (/^[a-z]$/i.test(event.originalEvent.key)) event.preventDefaultAction = true;
    });
    this.layer.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.osd.canvas.dispatchEvent(new WheelEvent("wheel", event));
    });
  }

  /** Show a picture in place of the present one, keeping the zoom. */
  async show(source) {
    const request = (this.request = { tileSource: tileSource(source) });
    const { item } = await new Promise((success, fail) => {
      const error = () => fail(new Error("The picture cannot be shown."));
      this.osd.addTiledImage({ ...request, success, error });
    });
    if (this.request !== request) return this.osd.world.removeItem(item);
    if (this.item) this.osd.world.removeItem(this.item);
    else this.osd.viewport.goHome(true);
    this.item = item;
    ({ x: this.width, y: this.height } = item.getContentSize());
    this.#arrange();
  }

  /** Outline a box. Return its element, which `remove()` takes away; the class `chosen` stresses it. */
  outline(box, { label = "", colour, onSelect } = {}) {
    const outline = element("div", { className: "outline" });
    if (colour) outline.style.setProperty("--line", colour);
    if (label) outline.append(element(onSelect ? "button" : "span", { className: "tag", onclick: onSelect }, label));
    this.place(outline, box, onSelect);
    return outline;
  }

  /** Let the user draw a box, by dragging or with Enter. Resolves to it, or to null on Escape. */
  draw() {
    return drawBox(this);
  }

  /** Show a box that can be dragged, or moved and resized by the arrow keys. Returns {box, remove()}. */
  adjust(box, { onChange, onEnter } = {}) {
    return adjustBox(this, box, onChange, onEnter);
  }

  zoomTo(box, { immediately = false, margin = 0.35 } = {}) {
    const room = margin * Math.sqrt(box.width * box.height);
    const around = [box.x - room, box.y - room, box.width + 2 * room, box.height + 2 * room];
    this.osd.viewport.fitBounds(this.item.imageToViewportRectangle(...around), immediately);
  }

  /** Keep an element over a box. */
  place(shown, box, onSelect) {
    if (!shown.isConnected) this.layer.append(shown);
    this.#placed.set(shown, { box, onSelect });
    this.#arrange();
  }

  /** Return the picture's pixel under a pointer. */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.layer.getBoundingClientRect();
    return this.item.viewerElementToImageCoordinates(new OpenSeadragon.Point(clientX - left, clientY - top));
  }

  #arrange() {
    const onScreen = (x, y) => this.item.imageToViewerElementCoordinates(new OpenSeadragon.Point(x, y));
    for (const [shown, { box }] of this.#placed) {
      if (!shown.isConnected) this.#placed.delete(shown);
      const [from, to] = [onScreen(box.x, box.y), onScreen(box.x + box.width, box.y + box.height)];
      const sides = { left: from.x, top: from.y, width: to.x - from.x, height: to.y - from.y };
      for (const [side, length] of Object.entries(sides)) shown.style[side] = `${length}px`;
    }
  }

  #click(event) {
    const { x, y } = this.pointAt(event);
    const holds = (box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
    const hits = [...this.#placed].filter(([shown, placed]) => shown.isConnected && placed.onSelect && holds(placed.box));
    const area = ([, { box }]) => box.width * box.height;
    hits.sort((a, b) => area(a) - area(b))[0]?.[1].onSelect();
  }
}
