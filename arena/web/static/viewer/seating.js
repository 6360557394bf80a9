// Where the seats go on the table's grid. Chair 0 is nearest to the viewer, and the rest follow clockwise.

import { range } from "./dom.js";

const NARROW_BELOW_PX = 660;

// How many chairs stand along the near edge, each side and the far edge of a wide table.
const EDGES = {
  3: [1, 0, 2],
  4: [1, 1, 1],
  5: [1, 1, 2],
  6: [1, 1, 3],
  7: [1, 2, 2],
  8: [1, 2, 3],
  9: [1, 2, 4],
  10: [3, 2, 3],
};

const area = (row, column, columns, rows = 1) => `${row} / ${column} / span ${rows} / span ${columns}`;

/** Grid areas, on 24 columns, for the chairs and the middle. `roomy` gives chair 0 the whole near edge. */
export function arrange(players, width, roomy) {
  const narrow = width < NARROW_BELOW_PX;
  return { narrow, ...(narrow ? narrowTable(players) : wideTable(players, roomy)) };
}

function wideTable(players, roomy) {
  const [near, side, far] = roomy && players === 10 ? [1, 3, 3] : EDGES[players];
  const rows = Math.max(side, 1);
  const along = (count, row) => {
    const span = [12, players === 3 ? 12 : 10, 8, 6][count - 1];
    return range(count).map((index) => area(row, 13 - (count * span) / 2 + index * span, span));
  };
  const sideSpan = players > 5 ? 7 : 8;
  const down = (column) => range(side).map((index) => area(2 + index, column, sideSpan));
  const [left, middle, right] = near === 1 ? [null, area(rows + 2, 1, 24), null] : along(near, rows + 2);
  const chairs = [middle, left, ...down(1).reverse(), ...along(far, 1), ...down(25 - sideSpan), right];
  return {
    chairs: chairs.filter(Boolean),
    middle: area(2, sideSpan + 1, 24 - 2 * sideSpan, rows),
    rows: `auto repeat(${rows}, 1fr) auto`,
    largeHand: near === 1,
  };
}

function narrowTable(players) {
  const far = (players - 1) % 2;
  const pairs = (players - 1 - far) / 2;
  const down = (column) => range(pairs).map((index) => area(1 + far + index, column, 12));
  const middleRow = 1 + far + pairs;
  return {
    chairs: [area(middleRow + 1, 1, 24), ...down(1).reverse(), ...(far ? [area(1, 4, 18)] : []), ...down(13)],
    middle: area(middleRow, 1, 24),
    rows: `repeat(${middleRow - 1}, auto) 1fr auto`,
    largeHand: true,
  };
}
