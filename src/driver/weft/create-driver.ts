/**
 * The `Driver` interface on the runtime, for any host. Its entry points only turn handles into
 * objects and pass them on.
 */
import { type Environment, Platform } from "../../runtime/platform.js";
import type { Driver, DriverExtras } from "../driver.js";
import { absentCalls } from "./absent-calls.js";
import { commandCalls } from "./command-calls.js";
import { eventCalls, queueCalls } from "./event-calls.js";
import { createExtras } from "./extras.js";
import { glCalls } from "./gl-calls.js";
import { memoryCalls } from "./memory-calls.js";
import { contextCalls, platformCalls } from "./platform-calls.js";
import { kernelCalls, programCalls } from "./program-calls.js";
import { svmCalls } from "./svm-calls.js";
import { transferCalls } from "./transfer-calls.js";

export function createDriver(environment: Environment): Driver & { extras: DriverExtras } {
  const platform = new Platform(environment);
  const extras = createExtras(platform);
  return {
    ...platformCalls(platform),
    ...contextCalls(platform),
    ...queueCalls(platform),
    ...eventCalls(platform),
    ...memoryCalls(platform),
    ...programCalls(platform),
    ...kernelCalls(platform),
    ...transferCalls(platform.registry),
    ...commandCalls(platform.registry),
    ...svmCalls(platform.registry),
    ...glCalls(platform),
    ...absentCalls(platform.registry),
    waitForEventsAsync: (events) =>
      new Promise((resolve, reject) => {
        extras.whenEnded(events, (error) => (error ? reject(error) : resolve()));
      }),
    extras,
  };
}
