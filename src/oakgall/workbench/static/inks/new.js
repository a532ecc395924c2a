// The form that brings captures. A slot holds a picked `path`, or dropped `files` that are copied on Bring.
import { api } from "../base.js";
import { dropZone, pickPath, upload } from "../choose.js";
import { asked, bring, remember } from "./asking.js";

const form = document.getElementById("bringing");
const fields = form.elements;
const slots = [...form.querySelectorAll(".slot")];
const chosen = new Map();
const inUse = () => slots.filter((slot) => slot.dataset.form === fields.form.value);

function update() {
  remember("form", fields.form.value);
  for (const slot of slots) slot.hidden = !inUse().includes(slot);
  const names = inUse().map((slot) => chosen.get(slot)).flatMap((choice) => choice?.files?.map(({ name }) => name) ?? choice?.path);
  document.getElementById("pages").hidden = !names.some((name) => /\.pdf$/i.test(name));
  fields.bring.disabled = !inUse().every((slot) => chosen.has(slot));
}

function fill(slot, choice) {
  chosen.set(slot, choice);
  const [first, ...more] = choice.files ?? [{ name: choice.path }];
  slot.querySelector("output").value = `✓ ${first.name}${more.length ? ` and ${more.length} more` : ""}`;
  update();
}

/** Return the dropped files as they are to be kept, and the names of those that the form is about. */
function arranged(kind, files) {
  const names = files.map(({ name }) => name);
  if (kind === "table") {
    const tables = names.filter((name) => /\.(csv|tsv|xlsx?|ods)$/i.test(name));
    const meant = tables.length > 1 ? tables.filter((name) => /bands[^/]*$/i.test(name)) : tables;
    if (meant.length !== 1) throw new Error("Drop one bands table, or call it bands.csv, with the images that it lists.");
    return { files, meant };
  }
  if (kind === "pair") {
    if (files.length > 1) throw new Error("Drop one photograph in each place.");
    return { files, meant: names };
  }
  // Loose files get a folder, which for bands is what the leaf is called.
  let stem = names[0].replace(/\.[^.]*$/, "");
  while (!names.every((name) => name.startsWith(stem))) stem = stem.slice(0, -1);
  const shared = stem.replace(/(^|[_ -]+)[^_ -]*$/, "").replace(/^\.+/, "");
  const folder = shared || `leaf of ${new Date().toLocaleString("sv").slice(0, 16)}`;
  const kept = files.map(({ name, file }) => ({ name: name.includes("/") ? name : `${folder}/${name}`, file }));
  return { files: kept, meant: kept.map(({ name }) => name).filter((name) => !/\/\./.test(name)), byFolder: true };
}

async function pathsOf({ path, arrangement }, show) {
  if (path) return [path];
  const { files, meant, byFolder } = arrangement;
  const { paths } = await upload(files, (done, total) => show({ step: "Copying", done, total }));
  const wanted = paths.filter((_, at) => meant.includes(files[at].name));
  return [...new Set(byFolder ? wanted.map((path) => path.replace(/[\\/][^\\/]*$/, "")) : wanted)];
}

for (const slot of slots) {
  const { picks, form: kind } = slot.dataset;
  dropZone(slot, (files) => fill(slot, { files, arrangement: arranged(kind, files) }));
  slot.querySelector("button").onclick = async () => {
    const picked = await pickPath({ title: slot.dataset.title, files: picks.includes("files"), folders: picks.includes("folders") });
    if (picked) fill(slot, { path: picked.path });
  };
}
for (const button of form.querySelectorAll("[data-fills]")) {
  const field = fields[button.dataset.fills];
  button.onclick = async () => (field.value = (await pickPath())?.path ?? field.value);
}
fields.form.value = asked.get("form");
for (const radio of fields.form) radio.onchange = update;
update();

form.onsubmit = (event) => {
  event.preventDefault();
  return bring(async (show) => {
    for (const choice of inUse().map((slot) => chosen.get(slot))) {
      choice.paths ??= await pathsOf(choice, show); // a second try copies nothing again
    }
    return api("POST", "/inks/captures", {
      ...Object.fromEntries(new FormData(form)),
      paths: inUse().flatMap((slot) => chosen.get(slot).paths),
      leave_out: fields.leave_out.value.split(",").map((band) => band.trim()).filter(Boolean),
    });
  });
};
