// The list of what is to be added. An item has a `path` on this machine, an `address`, or `files` to copy.
import { api, counted, element } from "../base.js";

const TABLE = /\.(csv|tsv|xlsx|xlsm|xlsb|xls|ods)$/i;
const MANIFEST = /\.json$/i;
const WHOLE_BOOK = /\.(pdf|zip|cbz|json|oakgall)$/i;
const NO_SCANS = /\.(json|oakgall)$/i;

const isCatalogue = (path) => TABLE.test(path) && /(^|[\\/])books\.\w+$/i.test(path);
const bookOf = ({ name, single }) => (single ? name.replace(WHOLE_BOOK, "") : name.trim());
export const chosen = [];

export function choose(item) {
  const replaced = chosen.findIndex((source) => (item.table || !item.files) && source.name === item.name);
  if (replaced >= 0) chosen.splice(replaced, 1);
  chosen.push(item);
  show();
  document.querySelector("#start .primary").focus();
}

/** A folder brings its books.csv. */
export function choosePath(picked, table = TABLE.test(picked?.path ?? "")) {
  if (!picked) return;
  const { path, within = [] } = picked;
  for (const file of within.filter(({ name }) => isCatalogue(name))) choosePath(file);
  choose({ name: path, path, table, about: table ? "catalogue table" : "read where it lies" });
}

/** A folder is an item, and so is a PDF, an archive, a manifest, a stock or a table. The other files are one book, which needs a name. */
export function chooseDropped(files) {
  const itemOf = ({ name }) => (isCatalogue(name) ? name : name.includes("/") || TABLE.test(name) || WHOLE_BOOK.test(name) ? name.split("/")[0] : "");
  for (const [name, own] of Map.groupBy(files, itemOf)) {
    const single = own[0].name === name;
    const table = single && TABLE.test(name);
    const about = table ? "catalogue table" : `${counted(own.length, "file")} to copy`;
    choose({ name, files: own, loose: !name, single, table, about });
  }
}

export function show() {
  document.getElementById("start").hidden = !chosen.length;
  document.getElementById("library").hidden = !chosen.some((source) => source.address || MANIFEST.test(source.name));
  document.getElementById("chosen").replaceChildren(...chosen.map((item) => (item.row ??= row(item))));
}

/** Return the book that dropped scans are to join, if they have the name of one. */
export async function bookJoined(item) {
  if (!item.files || item.table || NO_SCANS.test(item.name)) return undefined;
  const book = bookOf(item);
  const isHeld = book && (await api("GET", `/books?${new URLSearchParams({ book })}`)).total > 0;
  const choice = item.row.querySelector("select");
  if (book === bookOf(item)) choice.hidden = choice.disabled = !isHeld;
  return isHeld && choice.value === "join" ? book : undefined;
}

function row(item) {
  const onclick = () => {
    chosen.splice(chosen.indexOf(item), 1);
    show();
  };
  const oninput = (event) => {
    Object.assign(item, { name: event.target.value, path: undefined });
    return bookJoined(item);
  };
  const asked = "Name of their book";
  const name = item.loose ? element("input", { required: true, placeholder: asked, ariaLabel: asked, oninput }) : element("span", {}, item.name);
  // A typed name is meant. A folder's may be chance, as `scans` is, so then the user must say.
  const choice = element(
    "select",
    { ariaLabel: "A book has this name", required: true, hidden: true, disabled: true },
    ...(item.loose ? [] : [new Option("A book has this name…", "")]),
    new Option("They join the book of this name", "join"),
    new Option("They may be another book", "tell"),
  );
  queueMicrotask(() => bookJoined(item));
  return element("li", {}, name, element("small", {}, item.about), choice, element("button", { type: "button", onclick }, "Leave out"));
}
