// Starts a search on the server and follows it. The run is the server's, so a reload loses nothing.

import { ask } from "./api.js";
import { button, element, input, make, on, select, table } from "./dom.js";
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
/** A result waits for the user, who has gone on to another level. */
let isOffering = false;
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

/** @param {Request} request */
function isInHand({ level }) {
  return JSON.stringify(toDrawing(stage.level)) === JSON.stringify(toDrawing(fromDrawing(level)));
}

/** @param {Request} request */
const unitOf = ({ settings }) => (settings.objective === "moves" ? "moves" : "pushes");

/**
 * A verdict is only ever shown beside its own level, and the user's other work is not replaced unasked.
 * @param {Request} request
 * @param {Look} look
 * @param {Result} result
 */
function conclude(request, look, result) {
  if (!isInHand(request)) {
    const onclick = () => {
      remember();
      setLevel(fromDrawing(request.level));
      conclude(request, look, result);
    };
    element("run-status").textContent = "The search of another level has ended.";
    element("run").replaceChildren(make("button", { onclick }, "Show that level and its result"));
    isOffering = true;
    return;
  }
  isOffering = false;
  element("run-status").textContent = verdict(result, unitOf(request));
  showProgress(look, unitOf(request));
  if (!result.solution) return;
  showSolution(result.solution);
  setMode("view");
}

/**
 * @param {number} id
 * @param {Request} request
 */
async function follow(id, request) {
  [runId, isOffering] = [id, false];
  element("run-status").textContent = "Searching…";
  setRunning(true);
  try {
    /** @type {Look} */
    let look;
    do {
      look = await ask(`runs/${id}`);
      showProgress(look, unitOf(request));
      element("run-status").textContent = isInHand(request) ? "Searching…" : "Searching another level…";
    } while (!look.result);
    conclude(request, look, look.result);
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
  addEventListener("levelchange", () => {
    if (isOffering || button("solve").disabled) return;
    element("run-status").textContent = "";
    element("run").replaceChildren();
  });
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
  if (run.running || isInHand(request)) await follow(run.id, request);
}
