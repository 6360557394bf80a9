// The line above a page that names a new announcement. A cookie tells the server which ones this browser has read.

const YEAR_SECONDS = 365 * 86_400;

function markRead(element) {
  document.cookie = `arena_read=${element.dataset.read}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  document.getElementById("news").replaceChildren();
}

export function followNews() {
  const shownHere = document.querySelector("#news > [data-read]");
  if (shownHere) markRead(shownHere);
  document.addEventListener("click", ({ target }) => target.matches("#news button") && markRead(target));
}

/** `page` is a newer copy of this one. */
export function showNewsOf(page) {
  const [shown, fresh] = [document, page].map((each) => each.getElementById("news"));
  if (fresh && !fresh.isEqualNode(shown)) shown.replaceChildren(...fresh.childNodes);
}
