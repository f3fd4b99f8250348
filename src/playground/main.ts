/** The playground's page. The address's fragment says what is open: a lesson, or a shared draft. */
import { Checker } from "./check/checker.js";
import { SCRATCH } from "./lessons/index.js";
import { findLesson, isBuiltIn, showLesson } from "./page/course.js";
import { byId } from "./page/dom.js";
import { hideNotice, showNotice } from "./page/notice.js";
import { Runs } from "./page/runs.js";
import { share } from "./page/share.js";
import { setUpTheme } from "./page/theme.js";
import { Workbench } from "./page/workbench.js";

const checker = new Checker();
const workbench = new Workbench(checker);
const runs = new Runs(workbench, checker);

async function openAddress(): Promise<void> {
  const { hash } = location;
  hideNotice();
  const lesson = await findLesson(hash.slice(1)).catch((error: Error) => showNotice(error.message));
  if (location.hash !== hash) return;
  runs.clear();
  showLesson(lesson ?? SCRATCH);
  workbench.open(lesson ?? SCRATCH);
  // Only the playground's own code runs unasked: a link's, or the user's last edit, may never end.
  if (lesson && isBuiltIn(lesson) && !workbench.isEdited) await runs.run();
}

function onKey(event: KeyboardEvent): void {
  const isInField =
    event.target instanceof HTMLInputElement &&
    event.target.type === "text" &&
    byId("arguments").contains(event.target);
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey || isInField)) {
    event.preventDefault();
    runs.run();
  }
  if (event.key === "Escape") runs.stop();
}

setUpTheme();
byId("run").onclick = (): Promise<void> => runs.run();
byId("stop").onclick = (): void => runs.stop();
byId("share").onclick = (): Promise<void> => share(workbench.draft);
byId("threads").textContent = crossOriginIsolated
  ? "Kernels run in this browser as WebAssembly, on several threads."
  : "Kernels run in this browser as WebAssembly, on one thread: the page is not cross-origin isolated.";
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", openAddress);
await openAddress();
