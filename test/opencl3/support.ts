import { readFileSync } from "node:fs";
import { buildModule } from "../support/interpret.js";

export const version3 = { options: "-cl-std=CL3.0" };

export function buildVersion3Cases() {
  return buildModule(readFileSync(new URL("cases.cl", import.meta.url), "utf8"), version3);
}
