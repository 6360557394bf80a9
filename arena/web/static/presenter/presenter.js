// Drives a presentation. The server sends one scene for each press of a key, so the page never holds a later one.

import { csrfToken } from "../site/forms.js";
import { fill, set } from "../viewer/dom.js";
import { fetchJson } from "../viewer/sources.js";
import { DealScene } from "./deal.js";
import { drawScene } from "./scenes.js";

// A clicker sends the page keys or the arrows, F5 to start, and B or a full stop to blank the screen.
const KEYS = {
  next: [" ", "enter", "arrowright", "arrowdown", "pagedown"],
  back: ["backspace", "arrowleft", "arrowup", "pageup"],
  fullScreen: ["f", "f5"],
  blank: ["b", "."],
  pause: ["p"],
  slower: ["-"],
  faster: ["+", "="],
};
const REMOTE_MS = 3000;
const LARGEST_FITS = { deal: 1.3, round: 1.2 };
const SMALLEST_FIT = 0.3;

const screen = document.querySelector("#screen");
const problem = document.querySelector("#problem");
const remote = document.querySelector("#remote");
const rehearsal = "rehearsal" in screen.dataset;
let scene = null;
let deal = null;
let speed = 1;
let asking = false;
let started = rehearsal;
let remoteTimer;

function ask(by) {
  const url = screen.dataset.source;
  if (rehearsal) return fetchJson(`${url}?${new URLSearchParams({ step: scene?.step ?? location.hash.slice(1), by })}`);
  if (!scene) return fetchJson(url);
  const body = new URLSearchParams({ step: scene.step, by });
  return fetchJson(url, { method: "POST", headers: { "X-CSRF-Token": csrfToken() }, body });
}

async function move(by) {
  if (asking) return;
  asking = true;
  try {
    const answer = await ask(scene ? by : 0);
    set(problem, { hidden: true });
    if (answer.step !== scene?.step) await show(answer);
  } catch (error) {
    set(fill(problem, error.message), { hidden: false });
  }
  asking = false;
}

async function show(next) {
  deal?.stop();
  scene = next;
  deal = scene.deal && new DealScene(scene, speed);
  fill(screen, deal?.element ?? drawScene(scene));
  await deal?.start();
  fit();
  set(screen, { "data-step": scene.step, "data-kind": scene.kind });
  fill(document.querySelector("#spoken"), `${scene.heading}. ${scene.caption}`);
  if (rehearsal) history.replaceState(null, "", `#${scene.step}`);
}

/** Everything is sized in rem, so this finds the largest at which the scene is all on the screen. */
function fit() {
  const body = screen.querySelector(".scene-body");
  set(screen, { "data-measuring": true });
  for (let size = LARGEST_FITS[scene.kind] ?? 1; size > SMALLEST_FIT; size *= 0.96) {
    set(document.documentElement, { "--fit": size });
    deal?.lay();
    const spills = body.scrollHeight > body.clientHeight + 1 || body.scrollWidth > body.clientWidth + 1;
    if (!spills && !deal?.cramped) break;
  }
  set(screen, { "data-measuring": false });
}

function enterFullScreen() {
  started = true;
  document.documentElement.requestFullscreen?.().catch(() => {});
}

function changeSpeed(direction) {
  speed = deal?.speedBy(direction) ?? speed;
}

const actions = {
  next() {
    if (!started) enterFullScreen();
    if (!deal?.finish()) move(1);
  },
  back: () => move(-1),
  fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : enterFullScreen()),
  blank() {
    const blank = document.body.classList.toggle("blank");
    deal?.play(!blank);
  },
  pause: () => deal?.play(),
  slower: () => changeSpeed(-1),
  faster: () => changeSpeed(1),
};

function act(name) {
  // Nothing may be revealed behind a blank screen.
  actions[document.body.classList.contains("blank") ? "blank" : name]();
}

function showRemote() {
  document.body.classList.add("pointing");
  clearTimeout(remoteTimer);
  remoteTimer = setTimeout(() => document.body.classList.remove("pointing"), REMOTE_MS);
}

document.addEventListener("keydown", (event) => {
  const name = Object.keys(KEYS).find((each) => KEYS[each].includes(event.key?.toLowerCase()));
  const pressesButton = remote.contains(event.target) && [" ", "Enter"].includes(event.key);
  if (!name || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A key that is held down would run through the results.
  if (!event.repeat) act(name);
});
remote.addEventListener("click", ({ target, detail }) => {
  // After a click, Space must go on again, and not repeat the button.
  if (detail) target.blur();
  if (target.dataset.does) act(target.dataset.does);
});
document.addEventListener("pointermove", showRemote);
document.addEventListener("pointerdown", showRemote);
addEventListener("resize", () => scene && fit());
showRemote();
await move(0);
