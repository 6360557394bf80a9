import assert from "node:assert/strict";
import test from "node:test";

import { play } from "./bot.js";

test("keeps a pair together", () => {
  const turn = { hand: "5C 5D 9H", table: "4H", legal_moves: ["5C", "9H", "pass"] };
  assert.equal(play(turn, () => 0), "9H");
});
