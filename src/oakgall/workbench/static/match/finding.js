// A verdict on two pictures in words, with what it does not show.
import { element } from "../base.js";

const CAUTIONS = {
  "same block": "That means one block, or a metal cast of it. Blocks were also lent and sold.",
  copy: "A copy is another block. The pictures cannot show which came first.",
};

export function verdictBadge({ verdict, reason }) {
  const badge = element("span", { className: "verdict", title: reason }, verdict);
  badge.dataset.verdict = verdict;
  return badge;
}

/** Fill the aside from the answer of /api/compare. */
export function showFinding({ judgement, standing, a, b, overlay }) {
  const say = (className, ...words) => (words.some(Boolean) ? element("p", { className }, ...words) : "");
  document.getElementById("finding").replaceChildren(
    say("headline", verdictBadge(judgement)),
    say("", judgement.reason),
    say("standing", a.part || b.part ? "“As printed” outlines the part that agrees. The rest may be from other blocks." : ""),
    say("faint", CAUTIONS[judgement.verdict]),
    say("standing", standing),
    element("dl", {}, ...side("A", a, judgement), ...side("B", b, judgement)),
    say("faint", overlay ? "" : "The two could not be laid on one another."),
  );
}

function side(letter, { about: { name, impression }, is_moved, is_reduced }, { agreement }) {
  const link = (href, text) => element("a", { href }, text);
  const named = impression ? [link(`/impressions/${impression.id}`, name), " · ", link(`/blocks/${impression.block}`, `block\u00a0${impression.block}`)] : [name];
  const notes = [
    is_moved && `${agreement.mirrored ? "Mirrored and fitted" : "Fitted"} to the other, except in “As printed”.`,
    is_reduced && "Its scan is not at hand, so this is the smaller picture that the collection keeps.",
  ];
  return [element("dt", {}, letter), element("dd", {}, ...named, element("small", {}, notes.filter(Boolean).join(" ")))];
}
