// The bar under the table, which puts the referee's questions to the person.

import { moveLabel } from "../viewer/cards.js";
import { fill, html, set } from "../viewer/dom.js";
import { counted } from "../viewer/words.js";
import { Picker } from "./picker.js";

export class Prompt {
  #words = html("p.prompt-words", { role: "status" });
  #refusal = html("p.refusal", { role: "alert" });
  #options = html("div.options", { role: "group", "aria-label": "Legal plays" });
  #accept = html("button.button.primary.large", { type: "button", onclick: () => this.#confirm() });
  #refuse = html("button.button.large", { type: "button", onclick: () => this.#pass() });
  #buttons = html("div.prompt-buttons", {}, this.#refuse, this.#accept);
  element = html(
    "div.prompt.card",
    {},
    html("div.prompt-text", {}, this.#words, this.#refusal),
    this.#buttons,
    this.#options,
  );
  #question = null;
  #picker;
  #send;
  #byKeyboard = false;

  constructor(hand, send) {
    this.#send = send;
    this.#picker = new Picker(hand, () => this.#showPicked());
    document.addEventListener("keydown", (event) => this.#key(event));
    document.addEventListener("pointerdown", () => {
      this.#byKeyboard = false;
    });
  }

  ask(question) {
    this.#question = question;
    const { kind, table, give, plays, refusal, kinds } = question;
    const label = (move) => moveLabel(move, kinds);
    const words = {
      exchange: [html("strong", {}, "Exchange."), ` Give back any ${counted(give, "card")}.`],
      offer: [html("strong", {}, "Out of turn."), " You may play on ", table && label(table), " now."],
      turn: table
        ? [html("strong", {}, "Your turn."), plays.length ? " Answer " : " You cannot answer ", label(table)]
        : [html("strong", {}, "Your lead."), " Pick the cards to play."],
    };
    const option = (move) =>
      html("button", { type: "button", "data-move": move, onclick: () => this.#picker.pick(move) }, label(move));
    set(this.element, { "data-kind": kind, "data-question": question.number });
    fill(this.#words, words[kind]);
    fill(this.#refusal, refusal && `Not allowed: ${refusal}.`);
    fill(this.#options, plays.map(option));
    fill(this.#accept, kind === "exchange" ? "Give" : "Play");
    fill(this.#refuse, kind === "offer" ? "No, thanks" : "Pass");
    this.#refuse.disabled = kind !== "offer" && !question.may_pass;
    fill(this.#buttons, this.#refuse, this.#accept);
    this.#picker.ask(question, refusal != null);
    if (this.#byKeyboard) this.#picker.focus();
  }

  /** Shows `words` while there is no question, and `links` in place of the buttons. */
  say(words, links) {
    this.#question = null;
    this.#picker.ask(null, true);
    set(this.element, { "data-kind": null, "data-question": null });
    if (this.#words.textContent !== words) fill(this.#words, words);
    fill(this.#refusal);
    fill(this.#options);
    this.#accept.disabled = this.#refuse.disabled = true;
    fill(this.#accept, "Play");
    fill(this.#refuse, "Pass");
    if (links) fill(this.#buttons, links);
  }

  #showPicked() {
    const { count, text } = this.#picker;
    this.#accept.disabled =
      !this.#question || !count || (this.#question.kind === "exchange" && count !== this.#question.give);
    for (const option of this.#options.children)
      set(option, { "aria-current": option.dataset.move === text && "true" });
  }

  #confirm() {
    if (!this.#accept.disabled) this.#send(this.#question, this.#picker.text);
  }

  #pass() {
    if (!this.#refuse.disabled) this.#send(this.#question, this.#question.kind === "offer" ? "decline" : "pass");
  }

  #key(event) {
    this.#byKeyboard = true;
    if (
      !this.#question ||
      event.repeat ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.target.closest("select")
    )
      return;
    if (event.key === "Enter" && !event.target.closest("a, summary, button:not([aria-current])")) this.#confirm();
    else if (event.key.toLowerCase() === "p") this.#pass();
    else if (event.key.startsWith("Arrow") && event.target === document.body) this.#picker.focus();
  }
}
