/**
 * Checked mode is a chunk of its own, so that other programs do not load it. The runtime's calls cannot
 * wait, so whoever turns the mode on loads it first.
 */
type CheckedMode = typeof import("./check/index.js");

let loaded: CheckedMode | undefined;

export async function loadCheckedMode(): Promise<void> {
  loaded ??= await import("./check/index.js");
}

export function checkedMode(): CheckedMode {
  if (!loaded) throw new Error("checked mode has not been loaded");
  return loaded;
}
