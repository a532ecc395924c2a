// The results of one search, as cards.
import { element } from "../base.js";
import { carried } from "./pictures.js";
import { verdictBadge } from "./finding.js";

const IF_A_PAGE = "If the picture shows more than one ornament, choose “Every ornament” or “Draw a box”.";
const COUNTED = { "same block": "from the same block", copy: "from a copy", "cannot tell": "in doubt" };

/** `onLook(part)` is told which part of the query agrees with the result in hand. */
export function showResults(searched, { byCuts, onLook }) {
  const { query, results } = searched;
  const gallery = (some) => element("div", { className: "gallery" }, ...some.map((result) => card(searched, result, byCuts, onLook)));
  if (!byCuts) {
    const caution = "In order of likeness by this method, which is no evidence that one block printed both.";
    return [element("p", { className: "faint" }, caution), gallery(results)];
  }
  const having = (verdict) => results.filter(({ match }) => match.judgement.verdict === verdict);
  const [unlike, counts] = [having("different"), Object.entries(COUNTED).filter(([verdict]) => having(verdict).length)];
  const summary = counts.map(([verdict, words]) => `${having(verdict).length} ${words}`).join(", ");
  const rest = element("details", {}, element("summary", {}, `The nearest that are different (${unlike.length})`), gallery(unlike));
  return [
    element("h2", {}, summary || "Nothing was found from this block, or from a copy of it"),
    !summary && /^file-\w+$/.test(query.picture) ? element("p", { className: "faint" }, IF_A_PAGE) : "",
    gallery(results.filter((result) => !unlike.includes(result))),
    unlike.length ? rest : "",
  ];
}

function card({ query, is_page }, { match, shown, standing }, byCuts, onLook) {
  const { impression, judgement, part } = match;
  const image = element("img", { src: `/api/impressions/${impression.id}/picture?size=256`, alt: "", loading: "lazy" });
  const frame = element("span", { className: "frame" }, image);
  frame.style.setProperty("--shape", shown.width / shown.height);
  if (part) {
    const { x, y, width, height } = carried(part, shown, { width: 100, height: 100 });
    const outline = frame.appendChild(element("i", { className: "outline" }));
    Object.assign(outline.style, { left: `${x}%`, top: `${y}%`, width: `${width}%`, height: `${height}%` });
  }
  const href = is_page ? `/impressions/${impression.id}` : `/compare?${new URLSearchParams({ a: query.picture, b: impression.id })}`;
  const isExpected = judgement.verdict === "same block" && impression.block === query.impression?.block;
  const line = (...words) => element("div", {}, ...words);
  const caption = element(
    "figcaption",
    {},
    line(judgement.method ? verdictBadge(judgement) : "Not compared,", byCuts ? "" : ` likeness ${judgement.score.toFixed(2)}`),
    line(element("a", { href: `/impressions/${impression.id}` }, `${impression.page.book}, ${impression.page.label}`)),
    line(`no. ${impression.id}, `, element("a", { href: `/blocks/${impression.block}` }, `block\u00a0${impression.block}`)),
    judgement.method && judgement.verdict !== "different" ? line(judgement.reason) : "",
    part ? line("Only the outlined part agrees.") : "",
    match.query_part && !part ? line("It agrees with a part of your picture.") : "",
    isExpected ? "" : element("strong", {}, standing),
  );
  const name = `${is_page ? "Show" : "Compare with"} no. ${impression.id}`;
  const figure = element("figure", { className: "result" }, element("a", { href, className: "mount", title: name, ariaLabel: name }, frame), caption);
  figure.classList.toggle("wide", shown.width > 2 * shown.height);
  for (const event of ["pointerenter", "focusin"]) figure.addEventListener(event, () => onLook(match.query_part));
  for (const event of ["pointerleave", "focusout"]) figure.addEventListener(event, () => onLook(null));
  return figure;
}
