// Take a picture that is dropped, pasted or chosen.
import { api, notify } from "../base.js";
import { dropZone } from "../choose.js";

const MAX_PICTURE = 2 ** 28; // bytes, as in guard.py

/** Call `onPictures` with the references of up to `most` pictures, once the workbench has them. */
export function takePictures(zone, onPictures, { most = 1, pasted = true } = {}) {
  async function take(files) {
    if (files.length > most) throw new Error(`That is ${files.length} files. Give ${most > 1 ? "one or two" : "one"}, or add them as a book.`);
    const references = [];
    for (const { name, file } of files) {
      if (file.size > MAX_PICTURE) throw new Error(`${name} is over the limit of 256 MB. Crop it, or add it as a book.`);
      notify(`Reading ${name}…`);
      references.push((await api("POST", `/pictures?${new URLSearchParams({ name })}`, file)).picture);
    }
    onPictures(references);
  }
  dropZone(zone, take);
  if (!pasted) return;
  addEventListener("paste", ({ clipboardData }) => {
    if (clipboardData.files.length) take([...clipboardData.files].map((file) => ({ name: file.name, file })));
  });
}

/** Return this view's address with some parameters changed. An empty one is left out. */
export function addressWith(changes) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  return address;
}

/** Return a box as it lies in `to`, which is the box `from` in other pixels. */
export function carried(box, from, to) {
  const [across, down] = [to.width / from.width, to.height / from.height];
  return {
    x: Math.round((to.x ?? 0) + (box.x - (from.x ?? 0)) * across),
    y: Math.round((to.y ?? 0) + (box.y - (from.y ?? 0)) * down),
    width: Math.round(box.width * across),
    height: Math.round(box.height * down),
  };
}
