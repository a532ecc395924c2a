// The log of decisions: undo one, or take in a colleague's.
import { api, element, notify, reload } from "../base.js";
import "../decide.js";

const input = document.querySelector("#exchange input");
input.onchange = async () => {
  const [file] = input.files;
  input.value = "";
  if (!file) return;
  notify(`Taking in ${file.name}…`);
  const { taken, known, left_out } = await api("POST", "/decisions/import", file);
  sessionStorage.setItem("left out", JSON.stringify(left_out));
  reload(`Decisions taken in: ${taken}. Here already: ${known}. Left out: ${left_out.length}.`, location.pathname);
};

const leftOut = JSON.parse(sessionStorage.getItem("left out") ?? "[]");
sessionStorage.removeItem("left out");
document.getElementById("left-out").hidden = !leftOut.length;
document.querySelector("#left-out ul").append(...leftOut.map((cause) => element("li", {}, cause)));
