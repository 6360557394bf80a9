// Keeps a game in touch with the server. The open request is also how the server knows that someone is here.

import { fill, set } from "../viewer/dom.js";
import { fetchJson, RefusedError, RETRY_MS, sleep } from "../viewer/sources.js";
import { Game } from "./game.js";

const root = document.querySelector(".viewer");
const problem = document.querySelector("#table-problem");
const report = (message) => set(fill(problem, message), { hidden: !message });

const game = new Game(root, async (question, text) => {
  const headers = { "X-CSRF-Token": document.querySelector("[name=csrf-token]").content };
  const body = new URLSearchParams({ question, answer: text });
  try {
    await fetchJson(`${root.dataset.source}/answer`, { method: "POST", headers, body });
  } catch (error) {
    report(error.message);
    await sleep(RETRY_MS);
    game.askAgain();
  }
});

for (let state = { version: -1 }; !state.ending; ) {
  const first = Math.max(0, game.deals.length - 1);
  try {
    state = await fetchJson(`${root.dataset.source}/state?version=${state.version}&deal=${first}`);
  } catch (error) {
    report(error.message);
    if (error instanceof RefusedError) break;
    await sleep(RETRY_MS);
    continue;
  }
  report(null);
  game.update(state, first);
}
document.querySelector("#leave").hidden = true;
