// Keeps one region of a page up to date, by asking for the page again for as long as the region has data-refresh.

import { showNewsOf } from "./news.js";
import { showLocalTimes } from "./times.js";

const FOCUSABLE = "a, button, [tabindex]";
const SCROLLING = ".table-scroll, .bracket, .output";
const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

function inUse(region) {
  const selection = getSelection();
  return region.matches(":active") || (!selection.isCollapsed && region.contains(selection.anchorNode));
}

function rowTops(region) {
  return new Map([...region.querySelectorAll("[data-key]")].map((row) => [row.dataset.key, row.offsetTop]));
}

function slideRows(region, before) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const row of region.querySelectorAll("[data-key]")) {
    const distance = (before.get(row.dataset.key) ?? row.offsetTop) - row.offsetTop;
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: 600, easing: "ease-in-out" });
  }
}

function replace(region, fresh) {
  const tops = rowTops(region);
  const focused = [...region.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  const scrolled = [...region.querySelectorAll(SCROLLING)].map((box) => [box.scrollLeft, box.scrollTop]);
  region.replaceWith(fresh);
  fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  fresh.querySelectorAll(SCROLLING).forEach((box, index) => box.scrollTo(...(scrolled[index] ?? [0, 0])));
  slideRows(fresh, tops);
}

function showOffline(region, offline) {
  document.body.classList.toggle("offline", offline);
  document.getElementById("offline")?.remove();
  if (!offline) return;
  const textContent = "The server is not answering, so this page may be out of date.";
  region.before(Object.assign(document.createElement("p"), { id: "offline", className: "notice warn", textContent }));
}

async function fetchRegion(id) {
  const headers = { Accept: "text/html", "X-Refresh": "1" };
  const response = await fetch(location.href, { headers, cache: "no-cache" });
  if (response.redirected) location.replace(response.url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  showLocalTimes(page);
  showNewsOf(page);
  return response.redirected ? document.getElementById(id) : page.getElementById(id);
}

export async function keepFresh(region) {
  while (region.dataset.refresh) {
    await sleep(Number(region.dataset.refresh));
    if (document.hidden) continue;
    const fresh = await fetchRegion(region.id).catch(() => null);
    showOffline(region, !fresh);
    if (fresh && !fresh.isEqualNode(region) && !inUse(region)) {
      replace(region, fresh);
      region = fresh;
    }
  }
}
