// Run the search that the address names.
import { api, element, follow } from "../base.js";
import { boxText, openViewer, parseBox } from "../viewer.js";
import { addressWith, carried, takePictures } from "./pictures.js";
import { showResults } from "./results.js";

const byId = (id) => document.getElementById(id);
const { dataset } = byId("query");
const [asked, shown] = [JSON.parse(dataset.asked), parseBox(dataset.shown)];
const go = (changes) => location.assign(addressWith({ top: "", ...changes }));
const opening = openViewer(byId("query-picture"), { image: `/api/pictures/${dataset.picture}` });

async function outline(box, options) {
  const viewer = await opening;
  return viewer.outline(carried(box, shown, viewer), options);
}

let agreeing;
function onLook(part) {
  agreeing?.then((outlined) => outlined.remove());
  agreeing = part && outline(part, { label: "agrees" });
}

async function search() {
  const [step, bar, cancel] = byId("busy").children;
  const job = await api("POST", "/search", asked);
  cancel.onclick = () => api("POST", `/jobs/${job.number}/cancel`);
  return follow(job, ({ step: name, done, total }) => {
    const first = { Signing: "Preparing this method, which is needed only once", Indexing: "Bringing the index up to date" };
    step.textContent = `${first[name] ?? "Searching"}…`;
    if (total > 1) Object.assign(bar, { value: done, max: total });
  });
}

function section(searched, place) {
  const made = element("section", { tabIndex: -1 }, ...showResults(searched, { byCuts: asked.method === "auto", onLook }));
  if (searched.query.picture !== asked.picture) {
    const picture = element("img", { src: `/api/pictures/${searched.query.picture}`, alt: "", loading: "lazy" });
    made.prepend(element("header", {}, picture, `Ornament ${place + 1}`));
    outline(searched.query.shown, { label: `${place + 1}`, onSelect: () => made.focus() });
  }
  return made;
}

function show(searches) {
  if (searches.some(({ query }) => query.picture !== asked.picture)) {
    byId("every").ariaPressed = true;
    Object.assign(byId("whole"), { ariaPressed: false, hidden: !asked.every });
    byId("layers")?.remove();
  }
  byId("no-ornaments").hidden = searches.length > 0;
  byId("no-books").hidden = !searches.length || searches.some(({ results }) => results.length);
  if (byId("no-books").hidden) byId("found").append(...searches.map(section));
  const goesOn = ({ results }) => results.length === asked.top && (asked.method !== "auto" || results.at(-1).match.judgement.verdict !== "different");
  const top = Math.min(4 * asked.top, dataset.most);
  if (top > asked.top && searches.some(goesOn)) {
    byId("found").append(element("p", {}, "There may be more. ", element("a", { href: addressWith({ top }) }, `Show up to ${top}`)));
  }
}

takePictures(byId("drop"), ([picture]) => go({ picture, impression: "", page: "", box: "" }));
byId("method").onchange = ({ target }) => go({ method: target.value });
if (byId("part")) {
  byId("whole").onclick = () => go({ box: "", every: "" });
  byId("every").onclick = () => go({ box: "", every: "true" });
  byId("part").onclick = async () => {
    const viewer = await opening;
    const onEnter = (box) => go({ box: boxText(carried(box, viewer, shown)), every: "" });
    const box = await viewer.draw();
    if (!box) return;
    viewer.layer.replaceChildren();
    const editor = viewer.adjust(box, { onEnter });
    byId("search-box").hidden = false;
    byId("search-box").onclick = () => onEnter(editor.box);
  };
  const [, box] = asked.picture.split("@");
  if (box) outline(parseBox(box), { colour: "var(--vermilion)" });
}

search().then(
  ({ state, result }) => {
    if (state !== "done") return byId("busy").replaceChildren(element("p", {}, "The search was cancelled."));
    byId("busy").remove();
    show(result.searches);
  },
  (error) => byId("busy").replaceChildren(element("h2", {}, "That did not work"), element("p", { role: "alert" }, error.message)),
);
