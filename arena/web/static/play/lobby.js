// Shows one list of bots for each seat to fill, and follows the rules' usual table size.

const form = document.querySelector("#new-game");
const { players, preset } = form.elements;

function showSeats() {
  form.querySelectorAll("[name=opponent]").forEach((select, index) => {
    select.disabled = select.closest("label").hidden = index >= players.value - 1;
  });
}

function showRules() {
  document.querySelector("#rules-summary").textContent = preset.selectedOptions[0].dataset.summary;
}

players.addEventListener("change", showSeats);
preset.addEventListener("change", () => {
  players.value = preset.selectedOptions[0].dataset.players;
  showRules();
  showSeats();
});
// The browser may have put back earlier choices.
addEventListener("pageshow", () => {
  showRules();
  showSeats();
});
