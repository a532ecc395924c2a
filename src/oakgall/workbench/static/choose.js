// Two ways to choose sources: drop them, which copies them into the collection, or pick them where they lie.
import { api, element } from "./base.js";

const MAX_UPLOAD = 4 * 2 ** 30; // bytes, as in guard.py

document.head.append(element("link", { rel: "stylesheet", href: "/static/choose.css" }));

/**
 * Call `onFiles` with [{name, file}] when files or folders are dropped on `zone`, or chosen by a file input
 * inside it. The name of a file in a dropped folder begins with that folder's.
 */
export function dropZone(zone, onFiles) {
  zone.classList.add("drop");
  // A drop that misses would make the browser leave the workbench to show the file.
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = async (event) => {
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = await Promise.all(items.map((item) => filesIn(item.webkitGetAsEntry() ?? item.getAsFile())));
    if (files.flat().length) await onFiles(files.flat());
  };
  for (const input of zone.querySelectorAll("input[type=file]")) {
    input.onchange = async () => {
      const files = [...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
      input.value = "";
      if (files.length) await onFiles(files);
    };
  }
}

async function filesIn(entry) {
  if (entry instanceof File) return [{ name: entry.name, file: entry }];
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const inner of some) files.push(...(await filesIn(inner)));
  }
  return files;
}

/**
 * Copy [{name, file}] into a new folder of the collection. Resolves to {batch, folder, paths}.
 * `onProgress(done, total)` counts files, and stops the upload if it throws.
 */
export async function upload(files, onProgress = () => {}) {
  const large = files.find(({ file }) => file.size > MAX_UPLOAD);
  if (large) throw new Error(`${large.name} is over the limit of 4 GB for a dropped file. Pick it from its folder.`);
  const { batch, path: folder } = await api("POST", "/uploads");
  const paths = [];
  for (const { name, file } of files) {
    onProgress(paths.length, files.length, batch);
    paths.push((await api("PUT", `/uploads/${batch}?${new URLSearchParams({ name })}`, file)).path);
  }
  return { batch, folder, paths };
}

/** Let the user pick a folder or a file on this machine. Resolves to {path, within}, the files in a folder, or to null. */
export function pickPath({ title = "Choose a folder or a file", folders = true, files = true } = {}) {
  const button = (text, onclick, className = "") => element("button", { type: "button", onclick, className }, text);
  const where = element("input", { ariaLabel: "Folder", spellcheck: false });
  const [above, names, problem] = [element("nav"), element("div", { className: "names" }), element("p", { role: "alert" })];
  const take = button("Choose this folder", takeFolder, "primary");
  const go = element("form", {}, where, element("button", {}, "Go"));
  const foot = element("div", { className: "row" }, folders ? take : "", button("Cancel", () => dialog.close()));
  const dialog = element("dialog", { className: "picker", ariaLabel: title }, element("h2", {}, title), go, above, names, problem, foot);
  let [present, within] = ["", []];

  async function open(given) {
    const path = given.trim().replace(/^"(.*)"$/, "$1"); // Windows' “Copy as path” adds the quotes
    const listing = await api("GET", `/folders?${new URLSearchParams({ path })}`).catch((error) => {
      problem.textContent = error.message;
    });
    if (!listing) return;
    sessionStorage.setItem("folder", (present = where.value = listing.path));
    within = listing.files;
    problem.textContent = listing.left_out ? `${listing.left_out} more names are not shown.` : "";
    above.replaceChildren(...listing.above.map((entry) => button(entry.name, () => open(entry.path))));
    names.replaceChildren(
      ...listing.folders.map((entry) => button(entry.name, () => open(entry.path), "folder")),
      ...listing.files.map((entry) => Object.assign(button(entry.name, () => dialog.close(entry.path)), { disabled: !files })),
    );
    if (!dialog.contains(document.activeElement)) (names.querySelector(":enabled") ?? where).focus();
  }

  /** A path that was typed or pasted counts, even if Go was not pressed. */
  async function takeFolder() {
    if (where.value !== present) await open(where.value);
    if (present && where.value === present) dialog.close(present);
  }

  go.onsubmit = (event) => {
    event.preventDefault();
    open(where.value);
  };
  document.body.append(dialog);
  open(sessionStorage.getItem("folder") ?? "")
    .then(() => present || open("")) // the last folder may have gone with its disk
    .then(() => dialog.showModal());
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      const path = dialog.returnValue;
      resolve(path ? { path, within: path === present ? within : [] } : null);
    };
  });
}
