import { onSubmit } from "./forms.js";
import { followNews } from "./news.js";
import { keepFresh } from "./refresh.js";
import { showLocalTimes } from "./times.js";

async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  // Browsers keep the clipboard from a page without TLS, as in a classroom.
  const written = navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
  const copied = (await written) || document.execCommand("copy");
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("submit", onSubmit);
document.addEventListener("click", ({ target }) => target.matches("[data-copy]") && copy(target));
document.addEventListener("refreshed", () => showLocalTimes(document));
showLocalTimes(document);
followNews();
for (const input of document.querySelectorAll("[data-own-zone]")) {
  input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
const region = document.querySelector("[data-refresh]");
if (region) keepFresh(region);
