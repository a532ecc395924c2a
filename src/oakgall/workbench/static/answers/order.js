// Order the whole collection by wear.
import { api, reload } from "../base.js";
import { work } from "../working.js";

document.getElementById("examine").onclick = async () => (await work(() => api("POST", "/wear"))) && reload();
