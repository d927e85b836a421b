// A level as a grid of squares, which need not be valid while it is edited.

/**
 * A box or a goal is its number, 0 if it has none, and null if it is not there.
 * @typedef {{wall: boolean, box: number | null, goal: number | null}} Square
 * @typedef {{title: string, width: number, squares: Square[], player: number}} Level
 * @typedef {import("./api.js").Drawing} Drawing
 */

/** @type {Readonly<Square>} */
export const FLOOR = { wall: false, box: null, goal: null };

/** Squares are replaced and never changed, so a copy can share them. @param {Level} level */
export const copyOf = (level) => ({ ...level, squares: [...level.squares] });

/** @param {Level} level */
export const heightOf = (level) => level.squares.length / level.width;

/**
 * @param {Drawing} drawing
 * @returns {Level}
 */
export function fromDrawing({ title, rows, box_order, goal_order }) {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 1);
  const signs = rows.map((row) => row.padEnd(width)).join("");
  let [boxes, goals] = [0, 0];
  const squares = Array.from(signs, (sign) => ({
    wall: sign === "#",
    box: "$*".includes(sign) ? (box_order[boxes++] ?? 0) : null,
    goal: ".*+".includes(sign) ? (goal_order[goals++] ?? 0) : null,
  }));
  const level = { title, width, squares, player: signs.search(/[@+]/) };
  // Where the wall has a gap, the end of a short row acts as wall.
  const isDrawn = (/** @type {number} */ at) => at % width < (rows[Math.floor(at / width)]?.length ?? 0);
  for (const at of floorOf(level, isDrawn)) {
    if (!isDrawn(at)) squares[at] = { ...FLOOR, wall: true };
  }
  return level;
}

/**
 * The squares that the player reaches with the boxes gone.
 * @param {Level} level
 * @param {(at: number) => boolean} goesOn Whether the way leads on from a square.
 */
export function floorOf(level, goesOn = () => true) {
  const floor = new Set(level.player < 0 ? [] : [level.player]);
  for (const at of floor) {
    for (const letter of goesOn(at) ? "lurd" : "") {
      const next = beside(level, at, letter);
      if (level.squares[next]?.wall === false) floor.add(next);
    }
  }
  return floor;
}

/**
 * @param {Level} level
 * @returns {Drawing}
 */
export function toDrawing(level) {
  // Spaces at the edge would not be read as floor.
  const floor = floorOf(level);
  const [width, last] = [level.width, level.squares.length - level.width];
  const isOpen = [...floor].some((at) => at % width === 0 || (at + 1) % width === 0 || at < width || at >= last);
  const signs = level.squares.map(({ wall, box, goal }, at) => {
    const pair = wall ? "##" : box !== null ? "$*" : at === level.player ? "@+" : isOpen && floor.has(at) ? "-." : " .";
    return pair.charAt(goal === null ? 0 : 1);
  });
  const row = (/** @type {number} */ y) => signs.slice(y * level.width, (y + 1) * level.width).join("");
  /** @param {"box" | "goal"} piece */
  const order = (piece) => {
    const numbers = level.squares.flatMap((square) => square[piece] ?? []);
    return numbers.some((number) => number > 0) ? numbers : [];
  };
  const rows = Array.from({ length: heightOf(level) }, (_, y) => row(y));
  return { title: level.title, rows, box_order: order("box"), goal_order: order("goal") };
}

/**
 * The square beside `at` towards a LURD letter, or -1 past the edge.
 * @param {Level} level
 * @param {number} at
 * @param {string} letter
 */
export function beside({ width, squares }, at, letter) {
  const way = "lurd".indexOf(letter.toLowerCase());
  const x = (at % width) + ([-1, 0, 1, 0][way] ?? 0);
  const next = at + ([-1, -width, 1, width][way] ?? 0);
  return at >= 0 && x >= 0 && x < width && next >= 0 && next < squares.length ? next : -1;
}

/**
 * @param {Level} level
 * @param {number} at
 */
export const placeOf = ({ width }, at) => `row ${Math.floor(at / width) + 1}, column ${(at % width) + 1}`;
