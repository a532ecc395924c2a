// Check the collection, and show what was found.
import { api, reload } from "./base.js";
import { work } from "./working.js";

for (const button of document.querySelectorAll("[data-check]")) {
  button.onclick = async () => {
    if (await work(() => api("POST", "/check", { rebuild: button.dataset.check === "rebuild" }))) reload();
  };
}
