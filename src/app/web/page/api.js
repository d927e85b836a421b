// The server's routes, which docs/web.md describes.

/**
 * @typedef {{title: string, rows: string[], box_order: number[], goal_order: number[]}} Drawing
 * @typedef {{lurd: string, moves: number, pushes: number, box_lines: number, box_changes: number,
 *   pushing_sessions: number, player_lines: number}} Solution
 */

/**
 * A GET, or with a body a POST. A refusal is thrown, with the server's reason.
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(route, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`api/${route}`, body ? { method: "POST", body: sent } : {}).catch(() => {
    throw new Error("The server does not answer. Is sokodeep serve still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
