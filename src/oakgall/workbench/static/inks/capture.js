// One capture: step through its bands with the zoom kept, and ask about it.
import { api, onKeys, reload } from "../base.js";
import "../decide.js";
import { openViewer } from "../viewer.js";
import { work } from "../working.js";
import { editRegions } from "./regions.js";
import { askAbout, asked, bring, remember } from "./asking.js";

const [host, about, offline] = ["viewer", "about", "offline"].map((id) => document.getElementById(id));
const capture = JSON.parse(host.dataset.capture);
const { width, height, shown, clearest } = capture.outline;
const address = `/inks/captures/${capture.number}`;
const tilesOf = (band) => ({ tiles: `/api${address}/bands/${band}`, width, height });
const buttons = [...document.querySelectorAll("#bands button")];
const viewer = await openViewer(host, tilesOf(0));
let wanted;

function describe({ made_of: [red, green, blue], placement }) {
  if (red) return `Ink that fades in infrared is red, and ink that stays is dark. The bands shown as red, green and blue: ${red}, ${green}, ${blue}.`;
  if (!placement.tiles) return `${width} × ${height} pixels, as given.`;
  return `${placement.resampled ? "Lined up with" : "In line with"} the first band, to ${placement.residual.toFixed(1)} pixels.`;
}

async function show(band) {
  wanted = band;
  about.textContent = `Loading ${shown[band - 1].name}…`;
  const { problem } = await api("GET", `${address}/bands/${band}`);
  if (wanted !== band) return;
  await viewer.show(tilesOf(problem ? 0 : band));
  if (wanted !== band) return;
  buttons.forEach((button, at) => (button.ariaPressed = !problem && at + 1 === band));
  Object.assign(offline, { hidden: !problem, textContent: problem });
  about.textContent = problem ? "This is the collection’s own reduced copy." : describe(shown[band - 1]);
  remember("band", band);
}

const step = (by) => () => show(((wanted - 1 + by + shown.length) % shown.length) + 1);
buttons.forEach((button, at) => (button.onclick = () => show(at + 1)));
onKeys({ p: step(-1), n: step(1) });

const saved = editRegions(viewer, address, capture.regions);
askAbout(async () => (await saved(), [capture.number]));
async function picture(kind, body) {
  await saved();
  let job;
  if (await work(async () => (job = await api("POST", `${address}/${kind}`, body)))) location.assign(`/inks/pictures/${job.number}`);
}

document.getElementById("components").onclick = () => picture("components", { region: document.getElementById("region").value });
document.getElementById("separate").onclick = () => picture("separation", { by_regions: document.getElementById("by-regions").checked });
document.getElementById("reading").onsubmit = (event) => {
  event.preventDefault();
  return bring(async () => (await saved(), api("POST", `${address}/reading`, Object.fromEntries(new FormData(event.target)))));
};
document.getElementById("rename").onclick = async () => {
  const name = prompt("Name this leaf", capture.name);
  if (!name) return;
  await api("PUT", `${address}/name`, { name });
  reload(`The leaf is now called ${name}.`);
};
document.getElementById("remove").onclick = async () => {
  if (!confirm(`Remove ${capture.name} and its regions? Its results stay, and so do its files, but not copies of files that were dropped here.`)) return;
  await api("DELETE", address);
  reload(`${capture.name} was removed.`, "/inks");
};
show(shown[asked.get("band") - 1] ? Number(asked.get("band")) : clearest);
