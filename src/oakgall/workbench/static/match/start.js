// The empty search.
import { addressWith, takePictures } from "./pictures.js";

takePictures(document.getElementById("drop"), ([picture]) => location.assign(addressWith({ picture })));
