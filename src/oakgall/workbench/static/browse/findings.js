// What the collection says of a book, in brief. Each answer comes when it is ready.
import { api, bookAddress, counted, element } from "../base.js";

const MOST = 3; // lines of each
const line = (...words) => element("p", {}, ...words);
const faint = (words) => element("p", { className: "faint" }, words);

function some(rows, lineOf, none) {
  if (!rows.length) return [faint(none)];
  return [...rows.slice(0, MOST).map(lineOf), rows.length > MOST ? faint(`and ${rows.length - MOST} more`) : ""];
}

export function showFindings(book) {
  const lead = ({ printer, finding, probability, kinds }) => line(element("b", {}, printer), `: ${finding}, ${probability.toFixed(2)} (${kinds})`);
  const twin = ({ a, b, pages, imprints_differ }) => {
    const other = a === book ? b : a;
    const differs = imprints_differ && `, with another ${imprints_differ}`;
    return line(element("a", { href: bookAddress(other) }, other), `: ${counted(pages, "page")} from one setting${differs}`);
  };
  const fill = async (id, question, lines) => {
    const found = await api("GET", `/${question}?${new URLSearchParams({ book })}`).then(lines, (error) => [faint(error.message)]);
    document.getElementById(id).replaceChildren(...found);
  };
  fill("leads", "attribution", (rows) => some(rows, lead, "No block links it to a printer."));
  fill("twins", "editions", (rows) => some(rows, twin, "No other book shares a setting of type with it."));
  fill("order", "wear", ({ remarks }) => some(remarks, (remark) => line(remark.replace(`${book}: `, "").replace(/^./, (letter) => letter.toUpperCase()))));
}
