// The level played by hand, with undo and hints.

import { ask } from "./api.js";
import { attempt, element, on, pushes } from "./dom.js";
import { Game, wayOf } from "./game.js";
import { placeOf, toDrawing } from "./level.js";
import { modes, redraw, stage } from "./stage.js";

let game = new Game(stage.level);
/** What was last said of the position, and the moves of its hint. */
let hint = { words: "", moves: "" };

/** @param {() => unknown} change */
function move(change) {
  change();
  hint = { words: "", moves: "" };
  redraw();
}

async function askForHint() {
  if (game.isFinished()) return;
  const asked = (hint = { words: "Searching, for up to 5 seconds…", moves: "" });
  redraw();
  /** @type {{status: string, moves: string}} */
  const { status, moves } = await ask("hint", { level: toDrawing(stage.level), moves: game.moves.join("") }).catch((error) => {
    move(() => {});
    throw error;
  });
  if (hint !== asked) return;
  const { box, letter } = game.walkOf(moves);
  const push = `Hint: push the box at ${placeOf(game.level, box)} ${wayOf(letter)}.`;
  const words = {
    optimal: `${push} This is optimal.`,
    solved: `${push} This works, but may not be the shortest.`,
    unsolvable: "This position is lost.",
  }[status];
  hint = { words: words ?? "No hint was found. The position may or may not be lost.", moves };
  redraw();
}

export function startPlayer() {
  const restart = () => (game = new Game(stage.level));
  modes.play = {
    keys: "Arrows move. With the board in focus, U undoes and H gives a hint.",
    reset() {
      restart();
      hint = { words: "", moves: "" };
    },
    scene() {
      const counts = `${pushes(game.pushes)}, ${game.moves.length} ${game.moves.length === 1 ? "move" : "moves"}.`;
      element("play-status").textContent = game.isFinished() ? `Solved in ${counts}` : `${counts} ${hint.words}`;
      return [game.level, game.walkOf(hint.moves)];
    },
    press(key) {
      if (key.length === 1) move(() => game.isFinished() || game.step(key));
      else if (key.toLowerCase() === "key u") move(() => game.undo());
      else if (key.toLowerCase() === "key h") void attempt(askForHint);
      else return false;
      return true;
    },
  };
  for (const letter of "lurd") on(`walk-${letter}`, "click", () => modes.play?.press(letter));
  on("undo", "click", () => move(() => game.undo()));
  on("restart", "click", () => move(restart));
  on("hint", "click", askForHint);
}
