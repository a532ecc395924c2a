// Rule that two books which share a setting of type are two editions all the same.
import { busy } from "../base.js";
import { decide } from "../decide.js";

for (const button of document.querySelectorAll("[data-a]")) {
  button.onclick = () => busy(button, () => decide("two_editions", { ...button.dataset }, { refresh: true }));
}
