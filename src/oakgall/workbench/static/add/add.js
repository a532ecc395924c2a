// Choose sources, copy those that were dropped, and follow the job that adds them.
import { api, follow } from "../base.js";
import { dropZone, pickPath, upload } from "../choose.js";
import { bookJoined, choose, chooseDropped, choosePath, chosen, show } from "./chosen.js";
import { outcomeOf } from "./outcome.js";

const byId = (id) => document.getElementById(id);

function showProgress({ step, done, total }, copying = false) {
  byId("progress").hidden = false;
  byId("choosing").hidden = byId("outcome").hidden = true;
  byId("copying").hidden = !copying;
  byId("meanwhile").hidden = copying;
  if (byId("step").textContent !== step) byId("step").textContent = step;
  byId("count").textContent = total ? `${done} of ${total}` : "";
  const bar = document.querySelector("progress");
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

function showChoosing() {
  byId("progress").hidden = true;
  byId("choosing").hidden = false;
}

async function watch(job) {
  byId("cancel").onclick = () => api("POST", `/jobs/${job.number}/cancel`);
  const onProgress = (now) => showProgress(now.state === "cancelling" ? { step: "Stopping" } : now);
  const ended = await follow(job, onProgress).catch((error) => ({ state: "failed", error: error.message }));
  const asked = JSON.parse(sessionStorage.getItem(`add ${job.number}`));
  showChoosing();
  document.querySelector(".working")?.remove();
  byId("outcome").replaceChildren(...outcomeOf(ended, asked && (() => start(asked))));
  byId("outcome").hidden = false;
  return ended;
}

async function start(asked) {
  const job = await api("POST", "/add", asked);
  sessionStorage.setItem(`add ${job.number}`, JSON.stringify(asked));
  // After a failure the list stays, so that only its cause has to be mended.
  if ((await watch(job)).state !== "failed") chosen.length = 0;
  show();
}

async function copyDropped() {
  let cancelled = false;
  byId("cancel").onclick = () => (cancelled = true);
  for (const item of chosen.filter((source) => source.files && !source.path)) {
    const folder = item.loose ? `${item.name.trim().replaceAll("/", "%2F").replace(/^\./, "%2E")}/` : "";
    const files = item.files.map(({ name, file }) => ({ name: folder + name, file }));
    const copied = await upload(files, (done, total) => {
      if (cancelled) throw new Error("Copying was cancelled, and nothing was added.");
      showProgress({ step: `Copying ${item.name}`, done, total }, true);
    });
    item.path = item.single ? copied.paths[0] : copied.folder;
  }
  if (cancelled) throw new Error("Copying was cancelled, and nothing was added.");
}

byId("start").onsubmit = async (event) => {
  event.preventDefault();
  const { images, first, pace, refresh } = event.target.elements;
  const joined = await Promise.all(chosen.map(bookJoined));
  if (!event.target.reportValidity()) return;
  onbeforeunload = (leaving) => leaving.preventDefault();
  try {
    await copyDropped().finally(() => (onbeforeunload = null));
    await start({
      sources: chosen.filter((source) => !source.table).map((source) => source.path ?? source.address),
      metadata: chosen.filter((source) => source.table).map((source) => source.path),
      into: Object.fromEntries(chosen.map((source, at) => [source.path, joined[at]])),
      crops: images.value === "crops",
      zones: images.value === "zones",
      first: first.valueAsNumber || null,
      pace: pace.valueAsNumber || null,
      refresh: refresh.checked,
    });
  } finally {
    showChoosing();
  }
};
byId("iiif").onsubmit = (event) => {
  event.preventDefault();
  const address = event.target.elements.address.value;
  choose({ name: address, address, about: "IIIF" });
  event.target.reset();
};
byId("pick").onclick = async () => choosePath(await pickPath({ title: "Choose a folder of scans, or a PDF" }));
byId("pick-table").onclick = async () => choosePath(await pickPath({ title: "Choose a catalogue table", folders: false }), true);
dropZone(byId("drop"), chooseDropped);

const last = byId("progress").dataset.job;
if (last) await watch(await api("GET", `/jobs/${last}`));
