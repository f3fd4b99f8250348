/** The tabs of the output pane. Arrow keys move between them. */
import { byId } from "./dom.js";

export type TabName = "results" | "remarks" | "code";

const NAMES: TabName[] = ["results", "remarks", "code"];
const STEPS: Record<string, number> = { ArrowRight: 1, ArrowLeft: NAMES.length - 1 };

export function selectTab(chosen: TabName): void {
  for (const name of NAMES) {
    const tab = byId(`${name}-tab`);
    tab.ariaSelected = `${name === chosen}`;
    tab.tabIndex = name === chosen ? 0 : -1;
    byId(name).hidden = name !== chosen;
  }
}

export function setUpTabs(): void {
  for (const [index, name] of NAMES.entries()) {
    const tab = byId(`${name}-tab`);
    tab.onclick = (): void => selectTab(name);
    tab.onkeydown = ({ key }): void => {
      if (!STEPS[key]) return;
      const next = NAMES[(index + STEPS[key]) % NAMES.length];
      selectTab(next);
      byId(`${next}-tab`).focus();
    };
  }
  selectTab("results");
}
