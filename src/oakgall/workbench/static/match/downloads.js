// A figure takes some seconds to draw, during which the browser shows nothing.
import { notify } from "../base.js";

for (const link of document.querySelectorAll("a[data-slow]")) link.onclick = () => notify("Drawing the figure. It will be among your downloads.");
