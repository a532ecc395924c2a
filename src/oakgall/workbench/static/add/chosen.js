// The list of what is to be added. An item has a `path` on this machine, an `address`, or `files` to copy.
import { element } from "../base.js";

const TABLE = /\.(csv|tsv|xlsx|xlsm|xlsb|xls|ods)$/i;
const MANIFEST = /\.json$/i;
const WHOLE_BOOK = /\.(pdf|json|oakgall)$/i;

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const chosen = [];

export function choose(item) {
  const replaced = chosen.findIndex((source) => (item.table ? source.table : !item.files && source.name === item.name));
  if (replaced >= 0) chosen.splice(replaced, 1);
  chosen.push(item);
  show();
  document.querySelector("#start .primary").focus();
}

export function choosePath(path, table = TABLE.test(path ?? "")) {
  if (path) choose({ name: path, path, table, about: table ? "catalogue table" : "read where it lies" });
}

/** A folder is an item, and so is a PDF, a manifest, a stock or a table. The other files are one book, which needs a name. */
export function chooseDropped(files) {
  const itemOf = ({ name }) => (name.includes("/") || TABLE.test(name) || WHOLE_BOOK.test(name) ? name.split("/")[0] : "");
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
  document.getElementById("chosen").replaceChildren(...chosen.map(row));
}

function row(item) {
  const onclick = () => {
    chosen.splice(chosen.indexOf(item), 1);
    show();
  };
  const oninput = (event) => (item.name = event.target.value);
  const asked = "Name of their book";
  const name = item.loose
    ? element("input", { value: item.name, required: true, pattern: "[^.].*", placeholder: asked, ariaLabel: asked, oninput })
    : element("span", {}, item.name);
  return element("li", {}, name, element("small", {}, item.about), element("button", { type: "button", onclick }, "Leave out"));
}
