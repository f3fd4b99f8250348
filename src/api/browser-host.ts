/** What the API takes from a browser: the twin of `node-host.ts`. */
import type { Driver } from "../driver/index.js";
import { openBrowserDriver } from "../driver/weft/browser.js";
import type { readParameters } from "./foreign-parameters.js";

export const canBlock: boolean = false;

export async function openOwnDriver(): Promise<Driver> {
  return openBrowserDriver();
}

export async function openInstalledDriver(): Promise<Driver | undefined> {
  return undefined;
}

export const readForeignParameters: typeof readParameters = async () => new Map();
