// A page with its ornaments outlined. The address keeps the chosen impression, or the box that was drawn.
import { api, busy, notify, onKeys, reload } from "../base.js";
import { decide } from "../decide.js";
import { boxText, openViewer, parseBox } from "../viewer.js";
import { byId, onSubmit } from "./forms.js";

const { page, book, place, width, height } = byId("scan").dataset;
const ornaments = [...document.querySelectorAll("[data-impression]")].map((row) => ({
  row,
  impression: +row.dataset.impression,
  box: parseBox(row.dataset.box),
}));
const asked = new URLSearchParams(location.search);
let viewer, editor, chosen;

const addressOf = (values) => `/pages/${page}${values ? `?${new URLSearchParams(values)}` : ""}`;
const remember = (values) => history.replaceState(null, "", addressOf(values));
const press = (button, work) => (button.onclick = () => busy(button, work));

function choose(ornament, zoom) {
  chosen = ornament;
  for (const listed of ornaments) {
    listed.row.ariaCurrent = listed === ornament ? "true" : null;
    listed.outline?.classList.toggle("chosen", listed === ornament);
  }
  if (!ornament) return;
  ornament.row.scrollIntoView({ block: "nearest" });
  remember({ impression: ornament.impression });
  if (zoom) viewer?.zoomTo(ornament.box, zoom);
}

function stopEditing() {
  if (!editor) return;
  editor.remove();
  editor = null;
  byId("editing").hidden = true;
  for (const { outline } of ornaments) outline.hidden = false;
  remember(chosen && { impression: chosen.impression });
}

/** Adjust a new box, or that of an ornament. */
function edit(box, ornament) {
  stopEditing();
  choose(ornament);
  for (const button of document.querySelectorAll("[data-when]")) button.hidden = (button.dataset.when === "old") !== !!ornament;
  byId("editing").hidden = false;
  byId("editing").scrollIntoView({ block: "nearest" });
  if (ornament) ornament.outline.hidden = true;
  else remember({ box: boxText(box) });
  editor = viewer.adjust(box, { onEnter: () => (ornament ? byId("save").click() : byId("search").focus()) });
}

async function draw() {
  stopEditing();
  const box = await viewer?.draw();
  if (box) edit(box);
}

function step(by) {
  const next = chosen ? ornaments.indexOf(chosen) + by : Math.min(by, 0);
  stopEditing();
  choose(ornaments.at(next % ornaments.length), {});
}

async function openScan() {
  const { problem } = await api("GET", `/pages/${page}/scan`);
  byId("waiting").hidden = true;
  byId("problem").textContent = problem;
  byId("offline").hidden = !problem;
  if (problem) return;
  viewer = await openViewer(byId("scan"), { tiles: `/api/pages/${page}/tiles`, width: +width, height: +height });
  viewer.osd.addOnceHandler("tile-load-failed", () => notify("Part of the scan could not be fetched.", { error: true }));
  for (const ornament of ornaments) {
    ornament.outline = viewer.outline(ornament.box, { label: `${ornament.impression}`, onSelect: () => editor || choose(ornament) });
  }
  for (const button of document.querySelectorAll("[data-needs-scan]")) button.disabled = false;
  choose(chosen, { immediately: true });
  if (/^\d+(,\d+){3}$/.test(asked.get("box"))) {
    viewer.zoomTo(parseBox(asked.get("box")), { immediately: true });
    edit(parseBox(asked.get("box")));
  }
}

for (const ornament of ornaments) {
  ornament.row.querySelector(".choose").onclick = () => {
    stopEditing();
    choose(ornament, {});
  };
  ornament.row.querySelector(".correct").onclick = () => {
    viewer.zoomTo(ornament.box);
    edit(ornament.box, ornament);
  };
  press(ornament.row.querySelector(".delete"), () => decide("delete_box", { impression: ornament.impression }, { refresh: addressOf() }));
}
byId("draw").onclick = draw;
byId("cancel").onclick = stopEditing;
byId("search").onclick = () => {
  remember({ box: boxText(editor.box) });
  location.assign(`/search?page=${page}&box=${boxText(editor.box)}`);
};
press(byId("save"), () => decide("move_box", { impression: chosen.impression, box: editor.box }, { refresh: true }));
press(byId("add"), async () => {
  const { decision, message } = await decide("add_box", { book, page: place, box: editor.box }, { quiet: true });
  reload(message, addressOf({ impression: decision.subjects[0].impression }));
});
onSubmit(byId("label"), ({ label }) => decide("label", { book, page: place, label }, { refresh: true }));
onKeys({ b: draw, j: () => step(1), k: () => step(-1), c: () => chosen?.row.querySelector(".correct").click() });
addEventListener("keydown", ({ key }) => key === "Escape" && stopEditing());

choose(ornaments.find((ornament) => ornament.impression === +asked.get("impression")));
await openScan();
