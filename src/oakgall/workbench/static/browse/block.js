// Describe, join and split a block.
import { api, busy, notify, reload } from "../base.js";
import { decide } from "../decide.js";
import { byId, onSubmit } from "./forms.js";

const block = +byId("block").dataset.number;
const here = `/blocks/${block}`;

const describe = byId("describe");
const { exclude } = describe.elements;
const before = Object.fromEntries(new FormData(describe));
exclude.onchange = () => (byId("reason").hidden = !exclude.checked || exclude.defaultChecked);

function unsaved() {
  const values = Object.fromEntries(new FormData(describe));
  const changes = ["name", "kind", "letter", "note"]
    .filter((field) => values[field] !== before[field])
    .map((field) => [field, field, { block, [field]: values[field] }]);
  if (values.exclude && !before.exclude) changes.push(["exclude", "exclude", { block, reason: values.reason }]);
  if (before.exclude && !values.exclude) changes.push(...exclude.dataset.decisions.split(" ").map((number) => ["exclude", "undo", { number }]));
  return changes;
}

/** Record what has been typed, and return what there is to tell of it. */
async function save() {
  const told = [];
  for (const [field, action, fields] of unsaved()) {
    told.push((await decide(action, fields, { quiet: true })).message);
    before[field] = new FormData(describe).get(field);
  }
  return told;
}

const saveAndDecide = (button, action, fields) => busy(button, () => save().then(() => decide(action, fields, { refresh: here })));
onSubmit(describe, async () => (unsaved().length ? reload((await save()).join("\n"), here) : notify("Nothing has changed.")));
onbeforeunload = (leaving) => void (unsaved().length && leaving.preventDefault());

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
  join.onclick = () => saveAndDecide(join, "join", { a: own, b: theirs });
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
  split.onclick = () => saveAndDecide(split, "split", { impressions: ticked() });
}
