// The place in a match that is on show, and every way to move it.

import { clamp } from "./dom.js";
import { extend, unfold } from "./states.js";
import { pauseAfter } from "./table.js";

export const SPEEDS = [0.5, 1, 2, 4, 8];
export const END = Infinity;

const DEALS_KEPT = 24;

export class Playback {
  index = 0;
  at = 0;
  deal = null;
  playing = false;
  speed = 1;
  /** The bot whose view is shown, or null for all hands. */
  follow = null;

  #source;
  #listener;
  #deals = new Map();
  #timer;
  #journey = 0;
  #heading = null;
  #held = false;

  /** `listener` has `changed(animated)` and `failed(error)`. */
  constructor(source, match, listener) {
    this.#source = source;
    this.#listener = listener;
    this.match = match;
  }

  get step() {
    return this.deal.steps[this.at];
  }

  get atStart() {
    return this.index === 0 && this.at === 0;
  }

  get atEnd() {
    return this.index === this.match.deals.length - 1 && this.#atDealEnd;
  }

  get #atDealEnd() {
    return this.at === this.deal.steps.length - 1;
  }

  /** Shows step `at` of the match's deal number `index`. Of several calls under way, the last wins. */
  async go(index, at = 0, animated = false) {
    const journey = ++this.#journey;
    clearTimeout(this.#timer);
    index = clamp(index, 0, this.match.deals.length - 1);
    if (index !== this.index || !this.deal) {
      this.#heading = index;
      const deal = await this.#load(index).catch((error) => error);
      if (journey !== this.#journey) return;
      if (deal instanceof Error) return this.#fail(deal);
      Object.assign(this, { index, deal });
      if (index + 1 < this.match.deals.length) this.#load(index + 1).catch(() => {});
    }
    this.#heading = null;
    this.at = clamp(at, 0, this.deal.steps.length - 1);
    this.#changed(animated);
  }

  stepBy(direction) {
    this.playing = false;
    this.#advance(direction);
  }

  /** Goes to the lead of the next trick, or back to the last lead before this step. */
  trickBy(direction) {
    const stops = this.deal.steps.flatMap((step, at) => (step.lead ? [at] : []));
    const ends = [0, ...stops, this.deal.steps.length - 1];
    const stop = direction > 0 ? ends.find((at) => at > this.at) : ends.findLast((at) => at < this.at);
    return stop == null ? this.#advance(direction) : this.go(this.index, stop, true);
  }

  dealBy(direction) {
    const index = (this.#heading ?? this.index) + direction;
    return this.go(index, index < this.match.deals.length ? 0 : END, true);
  }

  /** Goes to the same deal of another leg: in a mirrored match, the same cards. */
  legBy(direction) {
    const { leg, number } = this.match.deals[this.#heading ?? this.index];
    const index = this.find(leg + direction, number);
    if (index >= 0) this.go(index, 0, true);
  }

  toFault() {
    this.playing = false;
    if (this.match.faults.length) return this.go(this.match.deals.length - 1, END);
  }

  /** The index of that deal, or of the leg's last if it was cut short; -1 if there is no such leg. */
  find(leg, number) {
    return this.match.deals.findLastIndex((deal) => deal.leg === leg && deal.number <= number);
  }

  toggle() {
    this.playing = !this.playing;
    if (!this.playing) this.#changed(false);
    else if (this.atEnd && !this.match.running) this.go(0, 0, true);
    else this.#advance(1);
  }

  speedBy(direction) {
    this.choose({ speed: SPEEDS[clamp(SPEEDS.indexOf(this.speed) + direction, 0, SPEEDS.length - 1)] });
  }

  followNext() {
    const next = (this.follow ?? -1) + 1;
    if (this.match.hands_shown) this.choose({ follow: next < this.match.bots.length ? next : null });
  }

  /** Sets `speed`, `follow` or `playing`. */
  choose(choices) {
    Object.assign(this, choices);
    this.#changed(false);
  }

  /** Takes the newer outline of a running match, and any new steps of the deal on show. */
  async grow(match) {
    const { deal } = this;
    if (deal && !deal.finished) {
      const { steps, finished } = await this.#source.deal(this.index);
      Object.assign(extend(deal, steps.slice(deal.steps.length)), { finished });
    }
    this.match = match;
    if (!this.deal) return;
    if (this.#held) this.#schedule();
    this.#listener.changed(false);
  }

  #advance(direction) {
    const leaves = direction > 0 ? this.#atDealEnd && !this.atEnd : this.at === 0 && !this.atStart;
    if (leaves) return this.go(this.index + direction, direction > 0 ? 0 : END, direction > 0);
    return this.go(this.index, this.at + direction, true);
  }

  #changed(animated) {
    this.#schedule();
    this.#listener.changed(animated);
  }

  #schedule() {
    clearTimeout(this.#timer);
    this.#held = this.atEnd && this.match.running;
    if (this.atEnd && !this.match.running) this.playing = false;
    if (this.playing && !this.atEnd)
      this.#timer = setTimeout(() => this.#advance(1), pauseAfter(this.step) / this.speed);
  }

  #fail(error) {
    this.playing = false;
    this.#heading = null;
    if (this.deal) this.#listener.changed(false);
    this.#listener.failed(error);
  }

  #load(index) {
    const deal = this.#deals.get(index) ?? this.#source.deal(index).then(unfold);
    this.#deals.delete(index);
    this.#deals.set(index, deal);
    if (this.#deals.size > DEALS_KEPT) this.#deals.delete(this.#deals.keys().next().value);
    const forget = () => this.#deals.delete(index);
    deal.then(({ finished }) => finished || forget(), forget);
    return deal;
  }
}
