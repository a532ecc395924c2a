// Compare the two pictures that the address names.
import { api } from "../base.js";
import { decide } from "../decide.js";
import "./downloads.js";
import { showFinding } from "./finding.js";
import { showPair } from "./lightbox.js";

const { a, b } = Object.fromEntries(new URLSearchParams(location.search));
const undo = document.getElementById("undo");
const made = []; // the numbers of the decisions made here

async function compare() {
  const compared = await api("GET", `/compare?${new URLSearchParams({ a, b })}`);
  showFinding(compared);
  if (undo) undo.hidden = !made.length;
  return compared;
}

for (const button of document.querySelectorAll("[data-decide]")) {
  button.onclick = async () => {
    made.push((await decide(button.dataset.decide, { a, b })).decision.number);
    await compare();
  };
}
undo?.addEventListener("click", () => made.length && decide("undo", { number: made.pop() }).then(compare));
compare().then(showPair, (error) => {
  document.getElementById("finding").textContent = "They were not compared.";
  throw error;
});
