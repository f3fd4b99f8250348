/** What the rest of the runtime uses of checked mode, by way of `checked-mode.ts`. */
export { CheckedKernel } from "../../compiler/check/instrument.js";
export { CheckedLaunch } from "./checked-launch.js";
export { CheckedStream } from "./checked-stream.js";
export { Checker } from "./checker.js";
export { SourceLines } from "./source-lines.js";
