// Animates any change to the table by comparing where its cards were with where they are, so it works backwards too.

import { FACE_DOWN } from "./cards.js";

const EASING = "cubic-bezier(0.25, 0.8, 0.3, 1)";
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** Runs `change`, then moves the cards in `felt` to their new places. New cards come from `deck`. */
export function animate(felt, deck, duration, change) {
  for (const animation of felt.getAnimations({ subtree: true })) if (animation.id === "card") animation.finish();
  if (!duration || reducedMotion.matches) return change();

  const before = survey(felt);
  change();
  const after = survey(felt);
  const departed = [...before.keys()].filter((card) => !after.has(card));
  const centre = locate(deck, felt.getBoundingClientRect());
  let dealt = 0;
  for (const [card, place] of after) {
    const origin = before.get(card) ?? before.get(takeSource(departed, card));
    if (origin) fly(card, origin, place, { duration });
    else fly(card, { ...centre, width: place.width }, place, { duration, delay: (dealt++ * duration) / after.size }, 0);
  }
  for (const card of departed) sweep(felt, card, before.get(card), duration);
}

function survey(felt) {
  const frame = felt.getBoundingClientRect();
  return new Map([...felt.querySelectorAll(".playing-card:not(.swept)")].map((card) => [card, locate(card, frame)]));
}

function locate(element, frame) {
  const box = element.getBoundingClientRect();
  return { x: box.x + box.width / 2 - frame.x, y: box.y + box.height / 2 - frame.y, width: element.offsetWidth };
}

/** The departed card that `card` continues: the same one, or one that was turned over on the way. */
function takeSource(departed, card) {
  const face = card.dataset.card;
  let index = departed.findIndex((other) => other.dataset.card === face);
  if (index < 0) index = departed.findIndex((other) => [face, other.dataset.card].includes(FACE_DOWN));
  return index < 0 ? null : departed.splice(index, 1)[0];
}

function fly(card, from, to, timing, opacity) {
  const [x, y] = [from.x - to.x, from.y - to.y];
  if (Math.hypot(x, y) < 1) return;
  const start = {
    offset: 0,
    translate: `${x}px ${y}px`,
    scale: from.width / to.width,
    ...(opacity === 0 && { opacity }),
  };
  card.animate([start], { id: "card", easing: EASING, fill: "backwards", ...timing });
}

function sweep(felt, card, place, duration) {
  const ghost = card.cloneNode(true);
  ghost.classList.add("swept");
  ghost.ariaHidden = "true";
  Object.assign(ghost.style, { left: `${place.x}px`, top: `${place.y}px` });
  ghost.style.setProperty("--card", `${place.width}px`);
  felt.append(ghost);
  const end = { opacity: 0, scale: 0.6, translate: `${place.width * 1.2}px 0`, rotate: "18deg" };
  const animation = ghost.animate([end], { id: "card", duration, easing: "ease-in", fill: "forwards" });
  animation.onfinish = animation.oncancel = () => ghost.remove();
}
