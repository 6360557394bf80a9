// Lets a person pick cards from the hand on the table. What is legal comes from the server.

import { faceOf, split } from "../viewer/cards.js";
import { set } from "../viewer/dom.js";

const rankOf = (card) => (card.startsWith("JK") ? "joker" : card[0]);

export class Picker {
  #hand;
  #changed;
  #question = null;
  #picked = new Set();
  /** The move that the picked cards came from, which also says what its wild cards stand for. */
  #listed = null;

  constructor(hand, changed) {
    this.#hand = hand;
    this.#changed = changed;
    set(hand.element, {
      onclick: ({ target }) => this.#toggle(target.closest(".playing-card")),
      onkeydown: (event) => this.#key(event),
    });
  }

  get count() {
    return this.#picked.size;
  }

  get text() {
    return (
      this.#listed ??
      this.#hand.cards
        .filter((card) => this.#picked.has(card))
        .map((card) => card.dataset.card)
        .join(" ")
    );
  }

  /** Starts on a question, or with null stops. The same cards stay picked after a refusal. */
  ask(question, keep = false) {
    this.#question = question;
    this.#picked = new Set(this.#hand.cards.filter((card) => keep && this.#picked.has(card)));
    this.#listed = null;
    const first = this.#hand.cards.find((card) => this.#usable(card));
    for (const card of this.#hand.cards) {
      const usable = this.#usable(card);
      set(card, {
        role: question ? "button" : "img",
        tabindex: usable && (card === first ? 0 : -1),
        "aria-disabled": !!question && !usable && "true",
      });
    }
    this.#mark();
  }

  focus() {
    this.#hand.element.querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
  }

  /** Picks the cards of `move`, with `preferred` among them if the hand holds two of that card. */
  pick(move, preferred) {
    this.#picked.clear();
    const cards = preferred ? [preferred, ...this.#hand.cards] : this.#hand.cards;
    for (const face of split(move).map(faceOf)) {
      this.#picked.add(cards.find((card) => card.dataset.card === face && !this.#picked.has(card)));
    }
    this.#listed = move;
    this.#mark();
  }

  #usable(card) {
    return !!this.#question && (this.#question.kind === "exchange" || card.dataset.card in this.#question.suggestions);
  }

  #toggle(card) {
    if (!card || !this.#usable(card)) return;
    const { kind, give, suggestions } = this.#question;
    this.#listed = null;
    if (this.#picked.delete(card)) return this.#mark();
    if (kind !== "exchange" && !(this.count && this.#goesWith(card)))
      return this.pick(suggestions[card.dataset.card], card);
    if (kind === "exchange" && this.count === give) this.#picked.delete(this.#picked.values().next().value);
    this.#picked.add(card);
    this.#mark();
  }

  /** Whether some legal play has room for the ranks of `card` and of those picked. */
  #goesWith(card) {
    const wanted = [card, ...this.#picked].map((each) => rankOf(each.dataset.card));
    const count = (ranks, rank) => ranks.filter((other) => other === rank).length;
    const hasRoom = (ranks) => wanted.every((rank) => count(ranks, rank) >= count(wanted, rank));
    return this.#question.plays.some((play) => hasRoom(split(play).map(rankOf)));
  }

  #key(event) {
    const usable = this.#hand.cards.filter((card) => this.#usable(card));
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!usable.includes(event.target) || !(step || event.key === " ")) return;
    event.preventDefault();
    if (!step) return this.#toggle(event.target);
    const next = usable.at((usable.indexOf(event.target) + step) % usable.length);
    for (const card of usable) card.tabIndex = card === next ? 0 : -1;
    next.focus();
  }

  #mark() {
    for (const card of this.#hand.cards)
      set(card, { "aria-pressed": this.#question && String(this.#picked.has(card)) });
    this.#changed();
  }
}
