// The address of a place in a match: #leg=2&deal=3&step=17&view=1, or #fault. Legs, deals and bots count from 1.

export function placeOf(playback) {
  const { leg, number } = playback.match.deals[playback.index];
  const view = playback.follow == null ? "" : `&view=${playback.follow + 1}`;
  return `#leg=${leg + 1}&deal=${number + 1}&step=${playback.at}${view}`;
}

export function isPlace(hash) {
  return /^#(leg|deal|step|view|fault)(=|$)/.test(hash);
}

export function goToPlace(playback, hash) {
  const place = new URLSearchParams(hash.slice(1));
  const number = (name, absent) => (/^\d+$/.test(place.get(name)) ? Number(place.get(name)) : absent);
  const view = number("view", 0) - 1;
  playback.follow = playback.match.hands_shown && view in playback.match.bots ? view : null;
  if (place.has("fault") && playback.match.faults.length) return playback.toFault();
  return playback.go(playback.find(number("leg", 1) - 1, number("deal", 1) - 1), number("step", 0));
}
