// The viewer: the table, its controls and the panels round them, for a replay or a running match.

import { Chart } from "./panels/chart.js";
import { Controls } from "./controls.js";
import { Decision } from "./panels/decision.js";
import { fill, html, set } from "./dom.js";
import { keyboard } from "./keys.js";
import { goToPlace, isPlace, placeOf } from "./links.js";
import { Log } from "./panels/log.js";
import { Mirror } from "./panels/mirror.js";
import { Playback } from "./playback.js";
import { ReviewMarks } from "./review.js";
import { SoFar } from "./so-far.js";
import { Standings } from "./panels/standings.js";
import { isMove } from "./states.js";
import { Table } from "./table.js";
import { faultWords, stepWords } from "./words.js";

// Browsers refuse a page that rewrites its address too often.
const ADDRESS_DELAY_MS = 250;

export class Viewer {
  #problem = html("p.notice.bad", { role: "alert", hidden: true });
  #spoken = html("p.visually-hidden", { role: "status" });
  #faults = html("div.notice.bad.row.spread", { hidden: true });
  #standings = new Standings();
  #decision = new Decision();
  #soFar = new SoFar();
  #root;
  #table;
  #controls;
  #log;
  #chart;
  #mirror;
  #review;
  #addressTimer;

  constructor(root, source, match) {
    const playback = new Playback(source, match, {
      changed: (animated) => this.#show(animated),
      failed: (error) => this.report(error.message),
    });
    this.playback = playback;
    const visit = (index) => {
      playback.go(index, 0, true);
      this.#table.element.scrollIntoView({ block: "nearest", behavior: "auto" });
    };
    this.#review = match.review && new ReviewMarks(playback);
    const shortcuts = keyboard(playback, this.#review?.shortcuts);
    this.#root = root;
    this.#table = new Table(match);
    this.#controls = new Controls(playback, () => shortcuts.showModal());
    this.#log = new Log((at) => playback.go(playback.index, at, true));
    this.#chart = new Chart(visit);
    this.#mirror = new Mirror(visit);

    const panels = [this.#standings.element, match.hands_shown && this.#decision.element, this.#log.element];
    const sideBySide = match.hands_shown && match.legs > 1 && match.bots.length <= 5;
    fill(
      root,
      this.#problem,
      this.#faults,
      this.#review?.bar,
      html("div.stage", {}, this.#table.element, this.#controls.element, html("aside.side.card.flush", {}, panels)),
      this.#review?.list,
      html("div.analysis", { "data-side-by-side": sideBySide }, this.#chart.element, this.#mirror.element),
      this.#spoken,
      shortcuts,
    );
    addEventListener("hashchange", ({ newURL }) => {
      // The event comes a moment after the change, and by then `#keepAddress` may have put the old place back.
      const { hash } = new URL(newURL);
      if (isPlace(hash)) goToPlace(playback, hash);
    });
  }

  report(problem) {
    set(fill(this.#problem, problem), { hidden: !problem });
  }

  #show(animated) {
    const { deal, step, index, at, follow, playing, speed, atEnd } = this.playback;
    const match = this.#soFar.of(this.playback);
    const next = deal.steps[at + 1];
    const onTurn = isMove(next) && !next.out_of_turn;
    const followed = deal.players.indexOf(follow);
    const scene = {
      match,
      deal,
      step,
      nearest: Math.max(0, followed),
      sees: (seat) => followed < 0 || seat === followed,
      turn: onTurn ? next.seat : null,
      final: atEnd && match.points != null && !match.faults.length,
    };
    this.report(null);
    this.#table.draw(scene, animated ? (playing ? speed : 1.5) : 0);
    this.#controls.show();
    this.#standings.show(match, index + (step.kind === "deal_ended" ? 1 : 0));
    if (match.hands_shown) this.#decision.show(scene, next, this.#review?.isAhead);
    this.#log.show(scene, at, match.hands_shown ? deal.steps.length : at + 1);
    this.#chart.show(match, index + at / Math.max(1, deal.steps.length - 1));
    this.#mirror.show(scene, index);
    if (this.#faults.hidden && match.faults.length) this.#showFaults(match);
    fill(this.#spoken, !playing && stepWords(match, deal, step, scene.sees));
    this.#keepAddress();
    this.#review?.show(this.#root.querySelector(".scrubber"), this.#log.element);
  }

  #showFaults(match) {
    const words = (fault) =>
      html("p", {}, faultWords(match, fault), ` in leg ${fault.leg + 1}, which ended the match.`);
    const button = html(
      "button.button.small",
      { type: "button", onclick: () => this.playback.toFault() },
      "Go to the fault",
    );
    set(fill(this.#faults, html("div", {}, match.faults.map(words)), button), { hidden: false });
  }

  #keepAddress() {
    const { match, atStart, follow } = this.playback;
    const place = placeOf(this.playback);
    set(this.#root, { "data-place": place });
    clearTimeout(this.#addressTimer);
    // A page inside a notebook's cell has no address of its own.
    if (location.protocol === "about:") return;
    if (!match.hands_shown || (atStart && follow == null && !isPlace(location.hash))) return;
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", place), ADDRESS_DELAY_MS);
  }
}
