// The page for choosing a game.

import { drawCard, split } from "../viewer/cards.js";
import { fill, set } from "../viewer/dom.js";

const fan = split("3C 7D JS QH KC AD 2S").map((card, at) => set(drawCard(card, true), { "--at": at - 3 }));
fill(document.querySelector(".fan"), fan);

const form = document.querySelector("#new-game");
if (form) followChoices(form.elements);

/** Shows one list of bots for each seat to fill. New rules bring their usual size of table. */
function followChoices({ players, preset, opponent }) {
  const show = () => {
    document.querySelector("#rules-summary").textContent = preset.selectedOptions[0].dataset.summary;
    opponent.forEach((select, index) => {
      select.disabled = select.closest("label").hidden = index >= players.value - 1;
    });
  };
  preset.addEventListener("change", () => {
    players.value = preset.selectedOptions[0].dataset.players;
  });
  form.addEventListener("change", show);
  // The browser may have put back earlier choices.
  addEventListener("pageshow", show);
}
