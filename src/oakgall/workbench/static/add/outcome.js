// Say what adding came to.
import { bookAddress, counted, element } from "../base.js";

const MOST_BOOKS = 12;
const BY_NAME = "A row belongs to the book whose folder or PDF has exactly its name.";

const list = (items, className = "") => element("ul", { className }, ...items.map((item) => element("li", {}, item)));
const paragraph = (...content) => element("p", {}, ...content);
const link = (href, text, className = "") => element("a", { href, className }, text);

/** `carryOn`, if there is one, starts the same job again. */
export function outcomeOf(job, carryOn) {
  if (job.state === "failed") return [element("h2", {}, "Adding stopped"), paragraph(job.error)];
  if (job.state === "done") return added(job.result).flat();
  return [
    element("h2", {}, "Cancelled"),
    paragraph("The pages that were read are kept. Add the same books again, and oakgall carries on from there."),
    carryOn ? element("button", { onclick: carryOn }, "Carry on") : "",
  ];
}

function added({ books, pages, impressions, failures, unknown_books, without_zones, without_image, remarks }) {
  const read = `Read ${counted(pages, "page")} and found ${counted(impressions, "ornament")}`;
  const nothing = books.length || failures.length ? "There were no new pages" : "The catalogue table was read";
  const bookLink = (book) => link(bookAddress(book), book);
  const more = books.length > MOST_BOOKS ? [`and ${books.length - MOST_BOOKS} more`] : [];
  return [
    element("h2", {}, pages ? read : nothing),
    list([...books.slice(0, MOST_BOOKS).map(bookLink), ...more], "books"),
    remarks.length ? list(remarks) : [],
    failures.length ? [element("h3", {}, `⚠ ${failures.length} could not be used`), list(failures.map((failure) => failure.cause))] : [],
    unknown_books.length
      ? [element("h3", {}, `⚠ The table has ${counted(unknown_books.length, "book")} that the collection lacks`), paragraph(BY_NAME), list(unknown_books)]
      : [],
    without_zones ? paragraph(`No ALTO or PAGE file was read for ${counted(without_zones, "image")}, so oakgall looked for the ornaments itself.`) : [],
    without_image ? paragraph(`The library has no image of ${counted(without_image, "page")}.`) : [],
    impressions ? element("div", { className: "row" }, link("/blocks", "See the blocks", "button primary"), link("/review", "Review doubtful pairs", "button")) : [],
  ];
}
