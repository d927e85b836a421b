import { attempt } from "./dom.js";
import { startEditor } from "./editor.js";
import { watchJobs } from "./jobs.js";
import { startPlayer } from "./player.js";
import { resumeRun, startSolver } from "./solver.js";
import { startSources } from "./sources.js";
import { startStage } from "./stage.js";
import { startViewer } from "./viewer.js";

for (const start of [startViewer, startPlayer, startEditor, startStage, startSolver]) start();
void attempt(watchJobs);
void attempt(async () => {
  await startSources(JSON.parse(sessionStorage.getItem("level") ?? "null"));
  await resumeRun();
});
