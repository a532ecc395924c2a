// The network: shops first, and their books on demand. The address keeps what is shown.
import { api, bookAddress, counted, element } from "../base.js";
import { NODE, arrange, bendLines } from "./arrange.js";
import { holdsWords } from "./words.js";

const byId = (id) => document.getElementById(id);
const [filters, find] = ["filters", "find"].map(byId);
const asked = new URLSearchParams(location.search);
const opened = new Set(asked.getAll("opened"));
const shopName = (shop) => shop || "No printer named";
const link = (href, text) => element("a", { href }, text);
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const MAX_NAME = 32; // characters
let shops = {};
let latest;

const graph = cytoscape({
  container: byId("graph"),
  minZoom: 0.1,
  maxZoom: 3,
  boxSelectionEnabled: false,
  style: [
    {
      selector: "node",
      style: {
        label: "data(label)", "font-size": 14, "text-valign": "center", "text-wrap": "wrap", "text-max-width": 130,
        shape: "round-rectangle", ...NODE, "background-color": "#fff", "background-opacity": 0.8, "border-width": 2, "border-color": "data(colour)",
      },
    },
    { selector: "node[!book]", style: { "background-color": "#f1ede4", "border-width": 4 } },
    { selector: "edge", style: { width: "data(width)", "line-color": "#645d53", opacity: 0.5, "curve-style": "unbundled-bezier", "edge-distances": "node-position" } },
    { selector: "edge[?same_edition]", style: { "line-style": "dashed", width: 1.5 } },
    { selector: ".dim", style: { opacity: 0.15 } },
  ],
});

function nodeOf({ shop, book, date }, place) {
  // A name may have no spaces at which to wrap.
  const name = (book || shopName(shop)).replace(new RegExp(`^(.{${MAX_NAME - 1}}).{2,}`), "$1…").replace(/\S{16}(?=\S{2})/g, "$&\u200b");
  const label = `${name}\n${book ? date : counted(shops[shop], "book")}`.trim();
  const colour = shop ? COLOURS[Object.keys(shops).indexOf(shop) % COLOURS.length] : "#645d53";
  return { data: { id: `${place}`, shop, book, label, colour } };
}

async function draw() {
  const query = (latest = new URLSearchParams([...new FormData(filters), ...[...opened].map((shop) => ["opened", shop])]));
  byId("graph").ariaBusy = true;
  const { nodes, edges, is_whole, ...found } = await api("GET", `/network?${query}`);
  if (query !== latest) return;
  ({ shops } = found);
  history.replaceState(null, "", `?${query}`);
  graph.elements().remove();
  graph.add(nodes.map(nodeOf));
  graph.add(edges.map((edge) => ({ data: { ...edge, source: `${edge.a}`, target: `${edge.b}`, width: Math.min(1 + edge.blocks.length, 9) } })));
  if (filters.elements.least.value > 1 || !is_whole) graph.nodes("[[degree = 0]]").remove();
  arrange(graph);
  fit();
  byId("none").hidden = nodes.length > 0;
  byId("partial").hidden = is_whole;
  byId("every").textContent = opened.size ? "Show shops only" : "Show all books";
  byId("nodes").replaceChildren(...Object.entries(shops).map(([shop, books]) => element("li", {}, `${shopName(shop)} (${books})`, opener(shop))));
  choose();
  byId("graph").ariaBusy = false;
}

function fit() {
  graph.fit(undefined, 30);
  if (graph.zoom() > 1.2) graph.zoom(1.2).center();
}

function opener(shop) {
  const words = opened.has(shop) ? "Hide books" : "Show books";
  const onclick = () => (opened.delete(shop) || opened.add(shop)) && draw();
  return element("button", { onclick, ariaLabel: `${words} of ${shopName(shop)}` }, words);
}

function named(node) {
  const { shop, book } = node.data();
  if (book) return link(bookAddress(book), book);
  return shop ? link(`/answers/catalogue?${new URLSearchParams({ printer: shop })}`, shop) : shopName(shop);
}

const blocksOf = (edge) => edge.data("blocks").flatMap((block) => [" ", link(`/blocks/${block}`, `${block}`)]);

/** Bring out a node or an edge with what it joins or, given none, what the words find. */
function choose(chosen) {
  const found = (node) => holdsWords(`${shopName(node.data("shop"))} ${node.data("book")}`, find.value);
  const lit = chosen?.isEdge() ? chosen.union(chosen.connectedNodes()) : (chosen ?? graph.nodes().filter(found)).closedNeighborhood();
  graph.elements().removeClass("dim").difference(lit).addClass("dim");
  for (const row of byId("nodes").children) row.hidden = !holdsWords(row.firstChild.textContent, find.value);
  if (!chosen) return byId("chosen").replaceChildren();
  if (chosen.isEdge()) {
    return byId("chosen").replaceChildren(element("p", {}, named(chosen.source()), " and ", named(chosen.target()), " share block", ...blocksOf(chosen)));
  }
  const { shop, book } = chosen.data();
  const partner = (edge) => element("li", {}, named(edge.connectedNodes().difference(chosen)[0]), ": block", ...blocksOf(edge));
  const heading = element("p", {}, element("b", {}, named(chosen)), book ? ` (${shopName(shop)}) ` : " ", opener(shop));
  byId("chosen").replaceChildren(heading, element("ul", {}, ...chosen.connectedEdges().map(partner)));
}

graph.on("tap", ({ target }) => choose(target === graph ? undefined : target));
graph.on("dragfree", () => bendLines(graph));
graph.on("dbltap", "node", ({ target }) => opener(target.data("shop")).click());
for (const button of document.querySelectorAll("[data-zoom]")) {
  button.onclick = () => graph.zoom({ level: graph.zoom() * button.dataset.zoom, renderedPosition: { x: graph.width() / 2, y: graph.height() / 2 } });
}
byId("fit").onclick = fit;
byId("every").onclick = () => {
  if (opened.size) opened.clear();
  else for (const shop of Object.keys(shops)) opened.add(shop);
  return draw();
};
for (const field of filters.querySelectorAll("[name]")) {
  field.value = asked.get(field.name) ?? field.value;
  field.onchange = () => filters.reportValidity() && draw();
}
find.oninput = () => choose();
filters.onsubmit = (event) => event.preventDefault();
await draw();
if (Object.keys(shops).length === 1 && !asked.size) byId("every").click();
