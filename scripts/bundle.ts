/** Builds the package's JavaScript. Usage: bundle.ts [FOLDER], where the default is dist/. */
import { join, resolve } from "node:path";
import { bundle, REPOSITORY } from "./bundler.js";

const ENTRY_POINTS = {
  index: "src/index.ts",
  cli: "src/cli/main.ts",
  "run-child": "src/cli/run-child.ts",
};

await bundle(ENTRY_POINTS, resolve(process.argv[2] ?? join(REPOSITORY, "dist")));
