// Narrow the list of unsigned books, and tick some to be judged as one.
import { holdsWords } from "./words.js";

const [find, all, judge] = ["find", "all", "judge"].map((id) => document.getElementById(id));
const rows = [...document.querySelectorAll("tbody tr")];
const enable = () => (judge.disabled = !document.querySelector("tbody :checked"));

if (find) {
  find.oninput = () => rows.forEach((row) => (row.hidden = !holdsWords(row.textContent, find.value)));
  all.onclick = () => {
    for (const row of rows) row.querySelector("input").checked = !row.hidden;
    enable();
  };
  document.querySelector("tbody").onchange = onpageshow = enable;
}
