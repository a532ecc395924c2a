// What the views of inks share: bringing captures, asking about them, and their state in the address.
import { api, reload } from "../base.js";
import { work } from "../working.js";

/** Bring captures, and go to the one or to the list. */
export async function bring(start) {
  const brought = await work(start);
  if (!brought) return;
  const { numbers, failures } = brought;
  const address = numbers.length > 1 ? `/inks?ticked=${numbers}` : `/inks/captures/${numbers[0]}`;
  if (failures.length) alert(`These could not be read. The rest were brought.\n\n${failures.join("\n\n")}`);
  reload("", address);
}

/** Make each question's button ask it about the captures that `chosen()` gives. */
export function askAbout(chosen) {
  for (const button of document.querySelectorAll("[data-question]")) {
    button.onclick = async () => {
      const [{ question }, method] = [button.dataset, document.getElementById("method").value];
      const answer = await work(async () => api("POST", "/inks/results", { question, method, region: document.getElementById("region")?.value, captures: await chosen() }));
      if (answer) location.assign(`/inks/results/${answer.key}`);
    };
  }
}

export const asked = new URLSearchParams(location.search);

/** Put the view's state in its address, so that it can be bookmarked. */
export function remember(name, value) {
  if (value) asked.set(name, value);
  else asked.delete(name);
  history.replaceState(null, "", asked.size ? `?${asked}` : location.pathname);
}
