import { onSubmit } from "./forms.js";

document.addEventListener("submit", onSubmit);
