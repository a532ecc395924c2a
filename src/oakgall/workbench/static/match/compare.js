// Compare the two pictures that the address names.
import { api, busy } from "../base.js";
import { decide } from "../decide.js";
import "./downloads.js";
import { showFinding } from "./finding.js";
import { showPair } from "./lightbox.js";

const { a, b } = Object.fromEntries(new URLSearchParams(location.search));
const undo = document.getElementById("undo");
const buttons = [...document.querySelectorAll("[data-decide]")];
const made = []; // the decisions made here

async function compare() {
  for (const button of buttons) button.disabled = button === made.at(-1)?.button;
  if (undo) undo.hidden = !made.length;
  const compared = await api("GET", `/compare?${new URLSearchParams({ a, b })}`);
  showFinding(compared);
  return compared;
}

function onPress(button, change) {
  button.onclick = () => busy(button.parentElement, change).then(compare);
}

for (const button of buttons) {
  onPress(button, async () => made.push({ button, ...(await decide(button.dataset.decide, { a, b })).decision }));
}
if (undo) onPress(undo, () => decide("undo", { number: made.at(-1).number }).then(() => made.pop()));
compare().then(showPair, (error) => {
  document.getElementById("finding").textContent = "They were not compared.";
  throw error;
});
