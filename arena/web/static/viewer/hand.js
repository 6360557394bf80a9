// A fan of cards that fits its seat: it tightens, then takes more rows, so that every corner can be read.

import { drawCard, FACE_DOWN } from "./cards.js";
import { clamp, html, set } from "./dom.js";

// In card widths.
const WIDEST_STEP = 0.52;
const TIGHTEST_STEP = 0.33;
const FACE_DOWN_STEP = 0.2;

export class Hand {
  #cards = new Map();
  #shape = { across: 1, inRow: 1, rows: 1 };
  #gauge = html("div.gauge");
  element = html("div.hand", { role: "group" }, this.#gauge);

  /** Makes room for `most` cards, so that the table keeps its height while they are played. */
  fit(most, faceUp) {
    const across = Math.max(2, this.element.clientWidth / (this.#gauge.offsetWidth || 1) - 0.3);
    const inRow = Math.floor((across - 1) / TIGHTEST_STEP) + 1;
    this.#shape = { across, inRow, rows: faceUp ? Math.max(1, Math.ceil(most / inRow)) : 1 };
    set(this.element, { "--rows": this.#shape.rows });
  }

  /** Cards that stay keep their elements, which is how the table knows what moved. */
  show(cards, large) {
    const copies = {};
    const next = new Map();
    for (const card of cards) {
      copies[card] = (copies[card] ?? 0) + 1;
      const key = `${card} ${large} ${copies[card]}`;
      next.set(key, this.#cards.get(key) ?? drawCard(card, large));
    }
    for (const [key, element] of this.#cards) if (!next.has(key)) element.remove();
    let previous = this.#gauge;
    for (const element of next.values()) {
      if (previous.nextSibling !== element) previous.after(element);
      previous = element;
    }
    this.#cards = next;
    this.#spread(cards[0] === FACE_DOWN ? FACE_DOWN_STEP : WIDEST_STEP);
  }

  get cards() {
    return [...this.#cards.values()];
  }

  #spread(widest) {
    const cards = this.cards;
    const rows = clamp(Math.ceil(cards.length / this.#shape.inRow), 1, this.#shape.rows);
    const inRow = Math.ceil(cards.length / rows);
    const step = Math.min(widest, (this.#shape.across - 1) / Math.max(1, inRow - 1));
    cards.forEach((card, index) => {
      const row = Math.floor(index / inRow);
      const x = ((index % inRow) - (Math.min(inRow, cards.length - row * inRow) - 1) / 2) * step;
      const bend = rows > 1 ? 0 : x / Math.max(2.5, (inRow * step) / 2);
      set(card, { "--x": x.toFixed(3), "--row": row, "--bend": bend.toFixed(3) });
    });
  }
}
