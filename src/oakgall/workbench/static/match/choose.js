// Choose the two pictures to compare. A pasted one takes the first empty place.
import { addressWith, takePictures } from "./pictures.js";

const zones = [...document.querySelectorAll("[data-side]")];
for (const zone of zones) {
  const place = ([one, other]) => location.assign(addressWith(other ? { a: one, b: other } : { [zone.dataset.side]: one }));
  takePictures(zone, place, { most: 2, pasted: zone === zones.find((other) => !other.querySelector("img")) });
}
