// Draw, name, adjust and delete a capture's regions. Every change is saved as it is made, or stays marked until it is.
import { api, busy, element, notify, onKeys } from "../base.js";

const PAUSE = 300; // ms without a change, after which a box that is being moved is saved

/** Returns a function that resolves once every change has been saved, and fails if one cannot be. */
export function editRegions(viewer, address, regions) {
  const [list, draw, redraw, select] = ["regions", "draw", "redraw", "region"].map((id) => document.getElementById(id));
  const deleted = [];
  const unsaved = new Set(); // the `save` of each region that differs from what the collection has
  let queue = Promise.resolve();
  let adjusting;

  /** Send changes in the order that they were made. */
  function inTurn(send) {
    const sent = queue.then(send);
    queue = sent.catch(() => {});
    return sent;
  }

  function count() {
    const names = [...list.children].map((row) => row.ariaLabel).filter((name) => name && name !== redraw.dataset.name);
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
    document.querySelector("[data-question=regions]").disabled = names.length < 2;
    for (const control of document.querySelectorAll("[data-needs=region]")) control.disabled = !names.length;
  }

  /** `region` is as the collection has it, and has no `id` if that is not at all. */
  function add(region) {
    const name = element("input", { value: region.name, ariaLabel: "Region’s name", maxLength: 200, onchange: save });
    const move = element("button", { ariaPressed: false, onclick: toggle }, "Adjust");
    const erase = element("button", { onclick: () => busy(erase, remove) }, "Delete");
    const cause = element("span");
    const problem = element("p", { className: "warning", role: "alert", hidden: true }, cause, " ", element("button", { onclick: save }, "Try again"));
    const row = element("li", { role: "group" }, name, move, erase, problem);
    let [box, outline] = [region.box];

    function show() {
      outline?.remove();
      if (row.isConnected && move.ariaPressed === "false") outline = viewer.outline(box, { label: region.name, onSelect: toggle });
      row.ariaLabel = region.name;
      count();
    }

    const isSaved = () => region.id && name.value === region.name && JSON.stringify(box) === JSON.stringify(region.box);

    /** Resolves to an error if it could not be saved. */
    function save() {
      unsaved.add(save);
      return inTurn(async () => {
        const sent = { box, name: name.value };
        const [method, path] = region.id ? ["PUT", `/${region.id}`] : ["POST", ""];
        const failure = !isSaved() && row.isConnected && (await api(method, `${address}/regions${path}`, sent).then((kept) => void (region = kept), (error) => error));
        if (!failure && name.value === sent.name) name.value = region.name;
        if (!failure && box === sent.box) box = region.box;
        if (isSaved()) unsaved.delete(save);
        [problem.hidden, cause.textContent] = [!failure, failure ? `Not saved. ${failure.message}` : ""];
        if (failure) notify(cause.textContent, { error: true });
        show();
        return failure;
      });
    }

    function toggle() {
      const wasMine = move.ariaPressed === "true";
      adjusting?.();
      if (wasMine) return move.focus();
      let timer;
      const onChange = (changed) => {
        box = changed;
        unsaved.add(save);
        clearTimeout(timer);
        timer = setTimeout(save, PAUSE);
      };
      const editor = viewer.adjust(box, { onChange, onEnter: toggle });
      move.ariaPressed = true;
      show();
      notify("Drag the box or its edges. Arrows move it, and with Shift they resize it. Enter finishes.");
      adjusting = () => {
        adjusting = null;
        clearTimeout(timer);
        editor.remove();
        move.ariaPressed = false;
        show();
        save();
      };
    }

    async function remove() {
      adjusting?.();
      await inTurn(() => region.id && api("DELETE", `${address}/regions/${region.id}`));
      row.remove();
      unsaved.delete(save);
      show();
      deleted.push({ box, name: region.name });
      draw.focus();
      notify(`${region.name} was deleted. Press U to bring it back.`);
    }

    name.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      draw.focus();
    };
    list.append(row);
    show();
    return { name, save };
  }

  async function create({ box, name = "" }) {
    const made = add({ box, name });
    await made.save();
    return made.name;
  }

  draw.onclick = async () => {
    adjusting?.();
    const box = await viewer.draw();
    if (!box) return draw.focus();
    const name = await create({ box });
    name.focus();
    name.select();
  };
  redraw.onclick = async () => {
    const { name } = redraw.dataset;
    const drawn = [...list.children].find((row) => row.ariaLabel === name);
    if (drawn) return drawn.querySelector("button").click();
    adjusting?.();
    const box = await viewer.draw();
    if (box) await create({ box, name });
  };
  onKeys({ d: draw.onclick, u: () => deleted.length && create(deleted.pop()), Escape: () => adjusting?.() });
  onbeforeunload = (leaving) => void (unsaved.size && leaving.preventDefault());
  regions.forEach(add);
  count();
  return async () => {
    adjusting?.();
    for (const save of [...unsaved]) {
      const failure = await save();
      if (failure) throw new Error(`A region is not saved. ${failure.message}`);
    }
    await queue;
  };
}
