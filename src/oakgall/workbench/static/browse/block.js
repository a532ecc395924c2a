// Describe, join and split a block.
import { api, notify, reload } from "../base.js";
import { decide } from "../decide.js";
import { busy, byId, onSubmit } from "./forms.js";

const block = +byId("block").dataset.number;
const here = `/blocks/${block}`;

const describe = byId("describe");
const { exclude } = describe.elements;
const before = Object.fromEntries(new FormData(describe));
exclude.onchange = () => (byId("reason").hidden = !exclude.checked || exclude.defaultChecked);
onSubmit(describe, async (values) => {
  const changes = ["name", "kind", "letter", "note"]
    .filter((field) => values[field] !== before[field])
    .map((field) => [field, { block, [field]: values[field] }]);
  if (values.exclude && !before.exclude) changes.push(["exclude", { block, reason: values.reason }]);
  if (before.exclude && !values.exclude) changes.push(...exclude.dataset.decisions.split(" ").map((number) => ["undo", { number }]));
  if (!changes.length) return notify("Nothing has changed.");
  const told = [];
  for (const [action, fields] of changes) told.push((await decide(action, fields, { quiet: true })).message);
  reload(told.join("\n"), here);
});

// The other block is shown first, so that a slip in its number joins nothing.
const other = byId("other");
byId("join").oninput = () => (other.hidden = true);
onSubmit(byId("join"), async (values) => {
  const found = (await api("GET", `/blocks/${values.other}`)).block;
  if (found.number === block) return notify(`${values.other} is in this block already.`);
  const [own, theirs] = [byId("block").dataset.first, found.impressions[0].id];
  other.querySelector("img").src = `/api/impressions/${theirs}/picture?size=300`;
  other.querySelector("a").href = `/compare?a=${own}&b=${theirs}`;
  const join = other.querySelector("button");
  join.onclick = () => busy(join, () => decide("join", { a: own, b: theirs }, { refresh: here }));
  other.hidden = false;
});

const split = byId("split");
if (split) {
  const ticked = () => [...document.querySelectorAll(".gallery :checked")].map((box) => +box.value);
  const enable = () => {
    byId("compare").disabled = ticked().length !== 2;
    split.disabled = !ticked().length || ticked().length === +split.dataset.total;
  };
  byId("block").onchange = onpageshow = enable;
  byId("compare").onclick = () => location.assign(`/compare?a=${ticked()[0]}&b=${ticked()[1]}`);
  split.onclick = () => busy(split, () => decide("split", { impressions: ticked() }, { refresh: here }));
}
