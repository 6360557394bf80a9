// A game at the table. Bots answer at once, so their moves are shown one by one before the next question is put.

import { fill, html } from "../viewer/dom.js";
import { Log } from "../viewer/panels/log.js";
import { sleep } from "../viewer/sources.js";
import { Standings } from "../viewer/panels/standings.js";
import { extend, isMove, unfold } from "../viewer/states.js";
import { pauseAfter, Table } from "../viewer/table.js";
import { ordinal, stepWords } from "../viewer/words.js";
import { Prompt } from "./prompt.js";

const SPEED_ONCE_OUT = 3;
const PACES = [
  ["Slow", 0.6],
  ["Normal", 1],
  ["Fast", 3],
  ["Instant", Infinity],
];
const ENDINGS = {
  left: "You left this game.",
  away: "This game ended because its page was closed for too long.",
  idle: "This game ended because no move was made for too long.",
  failed: "The server could not keep this game going. It was no player's fault.",
  shutdown: "This game ended because the server stopped.",
};

export class Game {
  deals = [];
  #index = 0;
  #at = 0;
  #state;
  #showing = false;
  #handled = 0;
  #justAnswered = false;
  #standings = new Standings();
  #log = new Log();
  #spoken = html("p.visually-hidden", { role: "status" });
  #heading = html("h2.eyebrow.deal-count");
  #autoPass = html("input", { type: "checkbox", checked: true, onchange: () => this.askAgain() });
  #pace = html(
    "select",
    { "aria-label": "Pace" },
    PACES.map(([name, speed]) => new Option(name, speed, false, speed === 1)),
  );
  #root;
  #send;
  #table;
  #prompt;

  constructor(root, send) {
    this.#root = root;
    this.#send = send;
  }

  /** Takes the server's state, whose deals start at number `first`. */
  update(state, first) {
    state.deals.forEach((deal, offset) => {
      const known = this.deals[first + offset];
      if (known) extend(known, deal.steps.slice(known.steps.length));
      else this.deals.push(unfold(deal));
    });
    this.#state = state;
    if (!this.deals.length) return state.ending && fill(this.#root, html("p.card.empty", {}, ENDINGS[state.ending]));
    if (!this.#table) this.#layTable();
    if (!this.#showing) this.#catchUp();
  }

  /** For when an answer did not arrive. */
  askAgain() {
    this.#handled = 0;
    if (!this.#showing) this.#ask();
  }

  get #deal() {
    return this.deals[this.#index];
  }

  get #seat() {
    return this.#deal.players.indexOf(this.#state.you);
  }

  get #behind() {
    return this.#at < this.#deal.steps.length - 1 || this.#index < this.deals.length - 1;
  }

  #layTable() {
    const { match, you, answers, ending } = this.#state;
    this.#table = new Table(match, true);
    this.#prompt = new Prompt(this.#table.handOf(you), (asked, text) => this.#answer(asked, text));
    const choices = html(
      "div.table-choices",
      {},
      html("label.check", {}, this.#autoPass, "Pass when I must"),
      this.#pace,
    );
    const side = html("aside.side.card.flush", {}, this.#heading, this.#standings.element, this.#log.element, choices);
    fill(this.#root, html("div.stage", {}, this.#table.element, this.#prompt.element, side), this.#spoken);
    const resumed = ending || answers > 0;
    if (resumed) [this.#index, this.#at] = [this.deals.length - 1, this.deals.at(-1).steps.length - 1];
    this.#draw(resumed ? 0 : 1);
  }

  async #catchUp() {
    this.#showing = true;
    while (this.#behind) {
      const step = this.#deal.steps[this.#at];
      const next = this.#deal.steps[this.#at + 1];
      const out = step.state.seats[this.#seat].place != null && step.kind !== "deal_ended";
      const speed = Number(this.#pace.value) * (out ? SPEED_ONCE_OUT : 1);
      this.#prompt.say(out ? "You are out. The others play on." : "The others are playing.");
      const shown = speed < Infinity && !document.hidden;
      if (shown && !this.#justAnswered) await sleep(pauseAfter(step) / speed);
      // A deal's result is worth a look at any pace.
      else if (!next && !document.hidden) await sleep(pauseAfter(step) / SPEED_ONCE_OUT);
      this.#justAnswered = false;
      [this.#index, this.#at] = next ? [this.#index, this.#at + 1] : [this.#index + 1, 0];
      if (shown || next?.kind === "deal_ended") this.#draw(speed);
    }
    this.#showing = false;
    this.#draw(Number(this.#pace.value));
    if (this.#state.ending) this.#end();
    else this.#ask();
  }

  #draw(speed) {
    const { match, question } = this.#state;
    const [deal, seat] = [this.#deal, this.#seat];
    const step = deal.steps[this.#at];
    const next = deal.steps[this.#at + 1];
    const turn = this.#behind ? (isMove(next) && !next.out_of_turn ? next.seat : null) : question && seat;
    const final = !this.#behind && match.points != null && !match.faults.length;
    const scene = { match, deal, step, nearest: seat, sees: (other) => other === seat, turn, final };
    this.#table.draw(scene, speed);
    this.#log.show(scene, this.#at, this.#at + 1);
    // The final points would give away what is still to be shown.
    this.#standings.show({ ...match, points: null, faults: [] }, this.#index + (step.kind === "deal_ended" ? 1 : 0));
    fill(this.#heading, `Deal ${this.#index + 1} of ${match.deals_in_leg}`);
    fill(this.#spoken, stepWords(match, deal, step, scene.sees));
  }

  #ask() {
    const { question } = this.#state;
    if (!question || question.number <= this.#handled) return;
    this.#handled = question.number;
    this.#justAnswered = false;
    if (question.kind !== "turn" || question.plays.length || !this.#autoPass.checked) return this.#prompt.ask(question);
    this.#prompt.say("You cannot answer, so you pass.");
    setTimeout(() => this.#answer(question, "pass"), pauseAfter(this.#deal.steps[this.#at]) / Number(this.#pace.value));
  }

  #answer(question, text) {
    this.#prompt.say("The others are playing.");
    this.#justAnswered = true;
    this.#send(question.number, text);
  }

  #end() {
    const { match, you, ending } = this.#state;
    const links = [
      ending === "finished" && html("a.button.large", { href: `${this.#root.dataset.source}/replay` }, "See all hands"),
      ending === "finished" &&
        document.forms["ask-review"] &&
        html("button.button.large", { form: "ask-review" }, "Review my play"),
      html("a.button.primary.large", { href: "/play" }, "Play again"),
    ];
    if (ending !== "finished") return this.#prompt.say(ENDINGS[ending], links);
    if (match.faults.length) return this.#prompt.say("A bot's fault ended the game.", links);
    const place = match.points.filter((points) => points > match.points[you]).length;
    const shared = match.points.filter((points) => points === match.points[you]).length > 1;
    this.#prompt.say(`You finished ${shared ? "joint " : ""}${ordinal(place)} of ${match.bots.length}.`, links);
  }
}
