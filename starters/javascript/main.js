// Reads one message a line and writes one answer a line. It waits for each line, so that a search can ask the time.
import { Buffer } from "node:buffer";
import { readSync, writeSync } from "node:fs";

// Standard output is for answers, so whatever the bot prints goes to its log.
console.log = console.info = console.debug = console.error;
const { giveBack, interject, onEvent, play, start } = await import("./bot.js");

const chunk = Buffer.alloc(1 << 16);
let unread = "";

function receive() {
  while (!unread.includes("\n")) {
    const size = readSync(0, chunk);
    if (size === 0) return null;
    unread += chunk.toString("latin1", 0, size);
  }
  const line = unread.slice(0, unread.indexOf("\n"));
  unread = unread.slice(line.length + 1);
  return JSON.parse(line);
}

function send(value) {
  writeSync(1, JSON.stringify(value) + "\n");
}

// Only the bridge knows what is being charged, the compiler's threads included. Between its answers, this counts the
// time that passes.
function countdown(clock) {
  let left = clock?.move_ms ?? Infinity;
  let since = performance.now();
  let askAt = clock?.cpu ? since : Infinity;
  return () => {
    if (performance.now() >= askAt) {
      send({ time_left: true });
      left = receive().time_left_ms;
      since = performance.now();
      askAt = since + Math.max(1, left / 4);
    }
    return Math.max(0, left - (performance.now() - since));
  };
}

function begin(setup) {
  const declared = {};
  const declare = (whole) => (name, usual, low, high) => {
    declared[name] = { default: usual, low, high, whole };
    return setup.parameters[name] ?? usual;
  };
  start(setup, { number: declare(false), whole: declare(true) });
  return { ready: true, wants_end: true, parameters: declared };
}

function answer(message, timeLeft) {
  message.events.forEach((event) => onEvent(event));
  if (message.type === "start") return begin(message);
  if (message.type === "turn") return { move: play(message, timeLeft) };
  if (message.type === "exchange") return { give: giveBack(message, timeLeft) };
  if (message.type !== "offer") return { ready: true };
  const move = interject(message, timeLeft);
  return move ? { move } : { decline: true };
}

let clock = null;
for (let message = receive(); message; message = receive()) {
  if (message.type === "start") clock = message.clock;
  send(answer(message, countdown(clock)));
}
