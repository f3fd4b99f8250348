/** What the API takes from Node. package.json makes `#host` this, or `browser-host.ts`. */
import type { Driver } from "../driver/index.js";
import type { readParameters } from "./foreign-parameters.js";

export const canBlock: boolean = true;

export async function openOwnDriver(): Promise<Driver> {
  const { openWeftDriver, prepareProcessChecks } = await import("../driver/weft/index.js");
  await prepareProcessChecks();
  return openWeftDriver();
}

/** The loader of the machine's OpenCL drivers, where there can be one. */
export async function openInstalledDriver(): Promise<Driver | undefined> {
  return (await import("../driver/installed/index.js")).openInstalledDriver();
}

/** Only the programs of installed drivers need it. */
export const readForeignParameters: typeof readParameters = async (...args) =>
  (await import("./foreign-parameters.js")).readParameters(...args);
