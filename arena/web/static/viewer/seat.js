// One player at the table: a name plate, a hand, and what the player last did.

import { FACE_DOWN, split } from "./cards.js";
import { fill, html, range, set } from "./dom.js";
import { Hand } from "./hand.js";
import { icon } from "./icons.js";
import { colour, counted, ordinal } from "./words.js";

const REMARKS = { passed: "Pass", skipped: "Skipped", fault: "Fault" };

export class Seat {
  hand = new Hand();
  #title = html("span.seat-title");
  #count = html("span.seat-count");
  #remark = html("span.seat-remark");
  #outcome = html("div.seat-outcome");
  #dealer = html("abbr.dealer", { title: "Dealer" }, "D");
  #match;

  constructor(match, bot) {
    const name = match.bots[bot];
    this.#match = match;
    const plate = html(
      "div.plate",
      {},
      html("span.avatar", { "aria-hidden": "true" }, initial(name)),
      html("span.seat-words", {}, html("bdi.seat-name.truncate", { title: name }, name), this.#title),
      this.#count,
      this.#dealer,
      this.#remark,
    );
    const cards = html("div.seat-cards", {}, this.hand.element, this.#outcome);
    this.element = html("section.seat", { ...colour(bot), "data-bot": bot, "aria-label": name }, plate, cards);
  }

  /** `place` is the one that the player took in the last deal. */
  sit(area, large, place, deals) {
    this.element.style.gridArea = area;
    this.element.classList.toggle("large", large);
    const title = this.#match.titles[place];
    set(this.#title, { "data-title": title });
    fill(this.#title, place === 0 && icon("crown"), title);
    this.#dealer.hidden = !deals;
  }

  show(state, faceUp, onTurn) {
    const cards = faceUp ? split(state.hand) : range(state.count).map(() => FACE_DOWN);
    this.hand.show(cards, this.element.classList.contains("large"));
    set(this.hand.element, { "aria-label": counted(state.count, "card") });
    set(this.element, { "data-status": state.status, "aria-current": onTurn && "true" });
    set(fill(this.#count, String(state.count)), { hidden: !state.count, "aria-hidden": "true" });
    set(fill(this.#remark, REMARKS[state.status]), { hidden: !(state.status in REMARKS) });

    const title = this.#match.titles[state.place];
    this.#title.hidden = !!title;
    set(this.#outcome, { hidden: !title, "data-title": title, "data-holds-cards": state.count > 0 });
    if (!title) return;
    const points = state.points != null && html("span.seat-points", {}, `+${state.points}`);
    fill(
      this.#outcome,
      state.place === 0 ? icon("crown") : html("span.seat-place", {}, ordinal(state.place)),
      title,
      points,
    );
  }
}

function initial(name) {
  return name.replace(/^house:/, "").match(/[\p{L}\p{N}]/u)?.[0] ?? "?";
}
