// Turns the rule book's notation ("TH", "JK=7") into drawn cards, small labels and spoken names.

import { compactFace, fullFace, SUIT_SHAPES } from "./card-art.js";
import { html, svg } from "./dom.js";

export const FACE_DOWN = "??";

const RANK_NAMES = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const drawn = new Map();

export function split(cards) {
  return cards ? cards.split(" ") : [];
}

/** The card itself, without what it stands for. */
export function faceOf(card) {
  return card.slice(0, 2);
}

function parts(card) {
  const [face, standsFor] = card.split("=");
  const [rank, suit] = face === "JK" ? ["joker", "joker"] : face;
  return { rank, suit, standsFor };
}

function cardName(card) {
  const { rank, suit, standsFor } = parts(card);
  const name = rank === "joker" ? rank : (RANK_NAMES[rank] ?? rank) + (suit ? ` of ${SUIT_NAMES[suit]}` : "");
  return standsFor ? `${name} as ${cardName(standsFor)}` : name;
}

export function drawCard(card, large) {
  const key = `${card} ${large}`;
  if (!drawn.has(key)) drawn.set(key, card === FACE_DOWN ? back() : front(card, large));
  return drawn.get(key).cloneNode(true);
}

function back() {
  return html("div.playing-card.face-down", { "data-card": FACE_DOWN, "aria-hidden": "true" });
}

function front(card, large) {
  const { rank, suit, standsFor } = parts(card);
  return html(
    "div.playing-card",
    { "data-card": faceOf(card), "data-suit": suit, role: "img", "aria-label": cardName(card) },
    svg("svg", { viewBox: "0 0 100 140", "aria-hidden": "true" }, (large ? fullFace : compactFace)(rank, suit)),
    standsFor && html("span.stands-for", {}, shortName(standsFor)),
  );
}

function shortName(card) {
  const { rank, suit, standsFor } = parts(card);
  return [{ T: "10", joker: "" }[rank] ?? rank, suit && suitShape(suit), standsFor && ["=", shortName(standsFor)]];
}

/** Cards as they appear in a line of text. */
export function cardLabels(cards) {
  const label = (card) =>
    html(
      "span.card-label",
      { "data-suit": parts(card).suit, role: "img", "aria-label": cardName(card) },
      shortName(card),
    );
  return html("span.card-labels", {}, split(cards).map(label));
}

/** `kinds` names Big Two's five-card plays, by their text. */
export function moveLabel(move, kinds) {
  if (move === "pass") return "Pass";
  const labels = cardLabels(move);
  if (kinds?.[move]) labels.append(html("span.play-kind", {}, ` ${kinds[move]}`));
  return labels;
}

export function suitLabels(suits) {
  const label = (suit) =>
    html("span.card-label", { "data-suit": suit, role: "img", "aria-label": SUIT_NAMES[suit] }, suitShape(suit));
  return html("span.card-labels", {}, [...suits].map(label));
}

function suitShape(suit) {
  return svg("svg", { viewBox: "-50 -50 100 100" }, svg("path", { d: SUIT_SHAPES[suit] }));
}
