import { api } from "../base.js";
import { bring } from "./asking.js";

const button = document.getElementById("bring");
button.onclick = () => bring(() => api("POST", `/inks/pages/${button.value}`));
