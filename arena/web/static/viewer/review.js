// The mistakes that a review found: a bar that shows and jumps between them, their list, and marks on their steps.

import { moveLabel } from "./cards.js";
import { clamp, fill, html, set } from "./dom.js";
import { icon } from "./icons.js";
import { isMove } from "./states.js";
import { botName, counted } from "./words.js";

const ORDERS = { worst: "Worst first", played: "In order of play" };

export class ReviewMarks {
  #playback;
  #review;
  #marks;
  #order = "worst";
  /** The mistake that was shown last. */
  #chosen = null;
  /** The mistake that the bar tells of, or null for none. A screen reader would repeat it if it were put there again. */
  #said;
  #words = html("div.review-words", { role: "status" });
  #rows = html("tbody");
  #ticks = html("div.review-ticks", { "aria-hidden": "true" });

  constructor(playback) {
    const { review } = playback.match;
    this.#playback = playback;
    this.#review = review;
    this.#marks = review.marks.map((mark) => ({ ...mark, index: playback.find(mark.leg, mark.deal) }));
    this.shortcuts = [{ key: "M", meaning: "Next mistake; with Shift, the one before", act: (way) => this.#jump(way) }];

    const button = (label, symbol, direction) =>
      html(
        "button.button.square",
        { type: "button", title: label, "aria-label": label, onclick: () => this.#jump(direction) },
        icon(symbol),
      );
    const buttons = [button("Previous mistake", "back", -1), button("Next mistake", "forward", 1)];
    this.bar = html(
      "section.review-bar.card",
      { "aria-label": "Review" },
      this.#words,
      this.#marks.length > 0 && html("div.control-group", {}, buttons),
    );
    this.list = this.#marks.length > 0 && this.#listCard();
  }

  /** Whether the bar tells of the move that comes next. */
  get isAhead() {
    return this.#around().shown?.step > this.#playback.at;
  }

  /** The mistakes of this deal, the one that the address names, and the one to tell of. */
  #around() {
    const { deal, index, at } = this.#playback;
    const here = this.#marks.filter((mark) => mark.index === index).map((mark) => ({ mark, ...stepsOf(deal, mark) }));
    const near = here.filter(({ first, last }) => first <= at && at <= last);
    // Two can meet at one step: the move that was just made, and the next.
    const linked = near.find(({ mark }) => isLinked(mark));
    const shown = linked ?? near.find(({ mark }) => mark === this.#chosen) ?? near.find(({ step }) => step > at) ??
      near[0];
    return { here, linked, shown };
  }

  /** `scrubber` and `log` are the elements that get the marks. */
  show(scrubber, log) {
    const { deal, index, at } = this.#playback;
    const { here, linked, shown } = this.#around();
    this.#chosen = shown?.mark ?? this.#chosen;
    if (this.#said !== (shown?.mark ?? null)) this.#say(shown?.mark ?? null);

    const tick = ({ step }) => html("span", { "--at": step / Math.max(1, deal.steps.length - 1) });
    fill(this.#ticks, here.map(tick));
    if (!this.#ticks.isConnected) scrubber.prepend(this.#ticks);
    for (const { mark, step } of here) this.#markRow(log.children[step], mark);
    // A link names the move before, which may leave a trick still to be cleared.
    if (linked && at < linked.before) this.#playback.go(index, linked.before);
  }

  #say(mark) {
    this.#said = mark;
    fill(this.#words, mark ? this.#mistakeWords(mark) : this.#summary());
    this.#rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!mark) return;
    const row = set(this.#rows.children[this.#marks.indexOf(mark)], { "aria-current": "true" });
    // Not scrollIntoView, which would move the whole page too.
    const box = row.closest(".table-scroll");
    box.scrollTop = clamp(
      box.scrollTop,
      row.offsetTop + 2 * row.offsetHeight - box.clientHeight,
      row.offsetTop - row.offsetHeight,
    );
  }

  #markRow(row, mark) {
    if (!row || row.querySelector(".review-loss")) return;
    row.querySelector(".log-words").after(
      html("span.review-loss", { title: "Estimated loss" }, `−${points(mark.loss)}`),
    );
    row.addEventListener("click", () => (this.#chosen = mark), { capture: true });
  }

  #summary() {
    const { decisions, only_deals: deals } = this.#review;
    const among = `${counted(decisions, "decision")}${deals == null ? "" : ` of the first ${counted(deals, "deal")}`}`;
    if (!this.#marks.length) {
      return [html("strong", {}, "No clear mistake"), html("span.muted", {}, `among ${among}. This is an estimate.`)];
    }
    return [
      html("strong", {}, counted(this.#marks.length, "likely mistake")),
      html("span.muted", {}, `among ${among}. Each loss is an estimate.`),
    ];
  }

  #mistakeWords(mark) {
    const verb = { exchange: " gave", offer: " chose", turn: mark.played === "pass" ? " chose" : " played" };
    return [
      html("strong", {}, `${this.#marks.indexOf(mark) + 1} of ${this.#marks.length}`),
      html("span.review-played", {}, botName(this.#playback.match, mark.bot), verb[mark.question], choice(mark.played)),
      html("span.review-best", {}, "Better:", choice(mark.best)),
      html(
        "span.review-cost",
        { title: this.#review.caveat },
        "Estimated loss: ",
        html("strong", {}, points(mark.loss)),
        html("span.muted", {}, ` ± ${points(mark.margin)} points`),
      ),
    ];
  }

  #listCard() {
    const order = html(
      "select",
      { "aria-label": "Order of the mistakes", onchange: ({ target }) => this.#sort(target.value) },
      Object.entries(ORDERS).map(([name, words]) => new Option(words, name)),
    );
    const headings = [
      html("th", {}, "Where"),
      html("th", {}, "Chose"),
      html("th", {}, "Better"),
      html("th.number", {}, "Loss"),
    ];
    this.#sort(this.#order);
    return html(
      "section.review-list.card.flush",
      {},
      html("header", {}, html("h2", {}, "Likely mistakes"), order),
      html("div.table-scroll", {}, html("table.table", {}, html("thead", {}, html("tr", {}, headings)), this.#rows)),
      html("p.muted", {}, this.#review.caveat),
    );
  }

  #sort(order) {
    const turn = (mark) => (mark.question === "exchange" ? -1 : mark.turns_before);
    this.#order = order;
    this.#marks.sort((a, b) => (order === "worst" ? b.loss - a.loss : a.index - b.index || turn(a) - turn(b)));
    const rows = this.#marks.map((mark) => this.#row(mark));
    fill(this.#rows, rows);
    this.#said = undefined;
    if (this.#playback.deal) this.#playback.choose({});
  }

  #row(mark) {
    const { match } = this.#playback;
    const where = [
      match.legs > 1 ? `Leg ${mark.leg + 1}, deal ${mark.deal + 1}` : `Deal ${mark.deal + 1}`,
      mark.question === "exchange" ? "exchange" : `move ${mark.turns_before + 1}`,
    ];
    const several = this.#marks.some(({ bot }) => bot !== mark.bot);
    const visit = () => {
      this.#visit(mark);
      this.bar.scrollIntoView({ block: "nearest" });
    };
    return html(
      "tr",
      { onclick: visit },
      html(
        "td",
        {},
        html("button", { type: "button" }, where.join(", ")),
        html("small.muted", {}, several && [botName(match, mark.bot), " "], mark.title && `as ${mark.title}`),
      ),
      html("td", {}, choice(mark.played)),
      html("td.review-best", {}, choice(mark.best)),
      html(
        "td.number",
        {},
        html("strong", {}, points(mark.loss)),
        html("small.muted", {}, ` ± ${points(mark.margin)}`),
      ),
    );
  }

  /** Goes round the list. In order of play, it starts from the place on show. */
  #jump(direction) {
    const marks = direction > 0 ? this.#marks : this.#marks.toReversed();
    const { deal, index, at } = this.#playback;
    const ahead = (mark) =>
      mark !== this.#chosen && direction * (mark.index - index || stepsOf(deal, mark).before - at) >= 0;
    const next = this.#order === "worst" ? marks[marks.indexOf(this.#chosen) + 1] : marks.find(ahead);
    if (marks.length) this.#visit(next ?? marks[0]);
  }

  /** Shows the position as the seat saw it, just before it chose. */
  async #visit(mark) {
    const playback = this.#playback;
    Object.assign(playback, { playing: false, follow: mark.bot });
    this.#chosen = mark;
    if (playback.index !== mark.index) await playback.go(mark.index);
    if (playback.index === mark.index && this.#chosen === mark) {
      playback.go(mark.index, stepsOf(playback.deal, mark).before);
    }
  }
}

/** The `step` that a mistake is marked on, the one `before` the choice, and the `first` and `last` that show it. */
function stepsOf({ steps }, { question, seat, turns_before: turns, played }) {
  const moves = steps.flatMap((step, at) => (isMove(step) ? [at] : []));
  const next = moves[turns] ?? steps.length;
  const first = turns ? moves[turns - 1] : next - 1;
  if (question === "exchange") {
    const step = steps.findLastIndex((each) => each.kind === "cards_given" && each.seat === seat);
    return { step, before: step - 1, first: step - 1, last: next - 1 };
  }
  // A declined offer has no step of its own.
  if (played === "decline") return { step: first, before: first, first, last: next - 1 };
  return { step: next, before: next - 1, first, last: next };
}

function isLinked(mark) {
  const place = new URLSearchParams(location.hash.slice(1));
  const wanted = { leg: mark.leg + 1, deal: mark.deal + 1, move: mark.turns_before, view: mark.bot + 1 };
  return Object.entries(wanted).every(([name, value]) => place.get(name) === String(value));
}

function choice(move) {
  return html("span.review-choice", {}, move === "decline" ? "Decline" : moveLabel(move));
}

function points(value) {
  return value.toFixed(2);
}
