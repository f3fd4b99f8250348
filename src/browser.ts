/**
 * WeftCL's public interface in a browser, which is the same as under Node. A bundler must resolve
 * `#host` with the `browser` condition, as all do when they build for one.
 */
export * from "./index.js";
