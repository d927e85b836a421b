// Starts a search on the server and follows it. The run is the server's, so a reload loses nothing.

import { ask } from "./api.js";
import { button, element, input, on, select, table } from "./dom.js";
import { remember } from "./editor.js";
import { fromDrawing, toDrawing } from "./level.js";
import { setLevel, setMode, stage } from "./stage.js";
import { showSolution } from "./viewer.js";

/**
 * @typedef {{depth: number, states: number, frontier: number}} Side
 * @typedef {{status: string, stop: string | null, error: string | null,
 *   solution: import("./api.js").Solution | null}} Result
 * @typedef {{seconds: number, lower_bound: number, best: number | null, forward: Side, backward: Side,
 *   result: Result | null}} Look
 * @typedef {{level: import("./api.js").Drawing, settings: Record<string, string>}} Request
 */

let runId = 0;
let isStarting = false;

/** @param {boolean} isRunning */
function setRunning(isRunning) {
  const hadFocus = document.activeElement === button(isRunning ? "solve" : "stop");
  [button("solve").disabled, button("stop").disabled] = [isRunning, !isRunning];
  if (hadFocus) button(isRunning ? "stop" : "solve").focus({ preventScroll: true });
}

/**
 * @param {Result} result
 * @param {"pushes" | "moves"} unit
 */
function verdict({ status, stop, error, solution }, unit) {
  const cause = !stop ? "" : stop === "signal" ? "Stopped. " : `Stopped by the ${stop} limit. `;
  const words = {
    optimal: `Optimal: the fewest ${unit} are ${solution?.[unit]}.`,
    solved: `The best solution found has ${solution?.[unit]} ${unit}; it is not proved optimal.`,
    unsolvable: "Unsolvable: it is proved that there is no solution.",
    stopped: "No solution was found.",
  }[status];
  return cause + (words ?? `Failed: ${error}`);
}

/**
 * @param {Look} look
 * @param {"pushes" | "moves"} unit
 */
function showProgress(look, unit) {
  const best = look.result?.solution?.[unit] ?? look.best;
  const side = (/** @type {"forward" | "backward"} */ name) => [name, look[name].depth, look[name].frontier, look[name].states];
  element("run").replaceChildren(
    table([`Least ${unit}`, "Best found", "Seconds"], [[look.lower_bound, best, look.seconds.toFixed(2)]]),
    table(["Side", "Depth", "Frontier", "States"], [side("forward"), side("backward")]),
  );
}

/**
 * @param {number} id
 * @param {Request} request
 */
async function follow(id, { level, settings }) {
  runId = id;
  const unit = settings.objective === "moves" ? "moves" : "pushes";
  const isInHand = () => JSON.stringify(toDrawing(stage.level)) === JSON.stringify(toDrawing(fromDrawing(level)));
  element("run-status").textContent = "Searching…";
  setRunning(true);
  try {
    /** @type {Look} */
    let look;
    do {
      look = await ask(`runs/${id}`);
      showProgress(look, unit);
    } while (!look.result);
    element("run-status").textContent = verdict(look.result, unit);
    if (!look.result.solution) return;
    if (!isInHand()) {
      remember();
      setLevel(fromDrawing(level));
    }
    showSolution(look.result.solution);
    setMode("view");
  } finally {
    setRunning(false);
  }
}

async function solve() {
  /** @type {Record<string, string>} */
  const settings = { objective: select("objective").value };
  for (const key of ["optimize-moves", "choose-best"]) settings[key] = String(input(key).checked);
  for (const key of ["time-limit", "memory"]) {
    if (input(key).value.trim()) settings[key] = input(key).value.trim();
  }
  const request = { level: toDrawing(stage.level), settings };
  // A double click must not start a second search, which Stop would miss.
  if (isStarting) return;
  isStarting = true;
  const { id } = await ask("runs", request).finally(() => (isStarting = false));
  sessionStorage.setItem("run", String(id));
  await follow(id, request);
}

export function startSolver() {
  on("solve", "click", solve);
  on("stop", "click", () => ask(`runs/${runId}/stop`, {}));
}

/** Takes up this tab's last run if it is of the level in hand, or else one that is still running. */
export async function resumeRun() {
  /** @type {{id: number, running: boolean}[]} */
  const runs = (await ask("runs")).reverse();
  const own = runs.find(({ id }) => id === Number(sessionStorage.getItem("run")));
  const run = own ?? runs.find(({ running }) => running);
  if (!run || runId) return;
  /** @type {Request} */
  const request = await ask(`runs/${run.id}/level`);
  const isInHand = String(toDrawing(fromDrawing(request.level)).rows) === String(toDrawing(stage.level).rows);
  if (!run.running && !isInHand) return;
  if (!isInHand) {
    remember();
    setLevel(fromDrawing(request.level));
  }
  await follow(run.id, request);
}
