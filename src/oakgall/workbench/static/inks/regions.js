// Draw, name, adjust and delete a capture's regions. Every change is saved as it is made.
import { api, element, notify, onKeys } from "../base.js";

const PAUSE = 300; // ms without a change, after which a box that is being moved is saved

/** Returns a function that resolves once every change has been saved. */
export function editRegions(viewer, address, regions) {
  const [list, draw, redraw, select] = ["regions", "draw", "redraw", "region"].map((id) => document.getElementById(id));
  const deleted = [];
  let queue = Promise.resolve();
  let adjusting;

  /** Send changes in the order that they were made. */
  function send(method, path, body) {
    const sent = queue.then(() => api(method, `${address}/regions${path}`, body?.()));
    queue = sent.catch(() => {});
    return sent;
  }

  function count() {
    const names = [...list.children].map((row) => row.ariaLabel).filter((name) => name !== redraw.dataset.name);
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
    document.querySelector("[data-question=regions]").disabled = names.length < 2;
    for (const control of document.querySelectorAll("[data-needs=region]")) control.disabled = !names.length;
  }

  function add(region) {
    const name = element("input", { value: region.name, ariaLabel: "Region’s name", maxLength: 200 });
    const move = element("button", { ariaPressed: false, onclick: toggle }, "Adjust");
    const erase = element("button", { onclick: remove }, "Delete");
    const row = element("li", {}, name, move, erase);
    let outline;

    function outlined() {
      outline?.remove();
      if (row.isConnected && move.ariaPressed === "false") outline = viewer.outline(region.box, { label: region.name, onSelect: toggle });
      row.role = "group";
      row.ariaLabel = region.name;
    }

    const save = () => send("PUT", `/${region.id}`, () => ({ box: region.box, name: region.name }));

    function toggle() {
      const wasMine = move.ariaPressed === "true";
      adjusting?.();
      if (wasMine) return move.focus();
      let timer;
      const onChange = (box) => {
        region.box = box;
        clearTimeout(timer);
        timer = setTimeout(save, PAUSE);
      };
      const editor = viewer.adjust(region.box, { onChange, onEnter: toggle });
      move.ariaPressed = true;
      outlined();
      notify("Drag the box or its edges. Arrows move it, and with Shift they resize it. Enter finishes.");
      adjusting = () => {
        adjusting = null;
        clearTimeout(timer);
        editor.remove();
        move.ariaPressed = false;
        outlined();
        return save();
      };
    }

    async function remove() {
      adjusting?.();
      await send("DELETE", `/${region.id}`);
      row.remove();
      outlined();
      count();
      deleted.push(region);
      draw.focus();
      notify(`${region.name} was deleted. Press U to bring it back.`);
    }

    name.onchange = () => {
      const renamed = send("PUT", `/${region.id}`, () => ({ box: region.box, name: name.value }));
      const settled = renamed.then((kept) => (region.name = kept.name));
      queue = settled.catch(() => {}); // a box that is saved next must carry the new name
      return settled.finally(() => {
        name.value = region.name;
        outlined();
        count();
      });
    };
    name.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      draw.focus();
    };
    list.append(row);
    outlined();
    count();
    return name;
  }

  const create = async ({ box, name }) => add(await send("POST", "", () => ({ box, name })));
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
  regions.forEach(add);
  count();
  return async () => {
    await adjusting?.();
    await queue;
  };
}
