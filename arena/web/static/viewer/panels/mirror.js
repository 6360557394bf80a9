// In a mirrored match every bot holds every hand once. This shows where each of them finished with it.

import { cardLabels } from "../cards.js";
import { fill, html, set } from "../dom.js";
import { botName, colour, ordinal } from "../words.js";

export class Mirror {
  #heading = html("h2");
  #grid = html("table.mirror-grid");
  #jump;
  #deal;
  #view;

  constructor(jump) {
    this.#jump = jump;
    this.element = html(
      "section.card.stack.tight.mirror",
      {},
      this.#heading,
      html(
        "p.muted.small",
        {},
        "Every bot held each of these hands once, before the exchange. Click a place to watch it.",
      ),
      html("div.table-scroll", {}, this.#grid),
    );
  }

  show({ match, deal, sees }, index) {
    const view = deal.players.map((_, seat) => sees(seat)).join();
    if (deal === this.#deal && view === this.#view) return;
    [this.#deal, this.#view] = [deal, view];
    set(this.element, { hidden: !deal.shares });
    if (!deal.shares) return;

    const focused = [...this.#grid.querySelectorAll("button")].indexOf(document.activeElement);
    const row = ({ seat, cards, holders }) =>
      html(
        "tr",
        {},
        html(
          "th",
          { scope: "row" },
          sees(seat) ? cardLabels(cards) : html("span.muted.small", {}, "Hidden in this view"),
        ),
        holders.map((held, bot) => html("td", {}, this.#place(match, bot, held, held === index))),
      );
    const name = (_, bot) => html("th", { scope: "col", ...colour(bot) }, botName(match, bot));
    fill(this.#heading, `The same cards: deal ${match.deals[index].number + 1}`);
    fill(
      set(this.#grid, { "--bots": match.bots.length, "data-crowded": match.bots.length > 5 }),
      html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "Hand"), match.bots.map(name))),
      html("tbody", {}, deal.shares.map(row)),
    );
    this.#grid.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  /** `index` is the deal in which the bot held the hand, if the match got that far. */
  #place(match, bot, index, current) {
    const place = match.deals[index]?.places?.[bot];
    if (place == null) return html("span.muted", { title: "Not played out" }, "–");
    const label = `${match.bots[bot]}: ${match.titles[place]}, in leg ${match.deals[index].leg + 1}`;
    const properties = { type: "button", title: label, "aria-label": label, "aria-current": current && "true" };
    const merit = 1 - (2 * place) / (match.bots.length - 1);
    const tone = { "data-good": merit > 0, "--strength": Math.abs(merit) };
    return html("button.place", { ...properties, ...tone, onclick: () => this.#jump(index) }, ordinal(place));
  }
}
