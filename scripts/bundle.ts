/** Builds the package's JavaScript. Usage: bundle.ts [FOLDER], where the default is dist/. */
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundlePlayground } from "./bundle-playground.js";
import { bundle, bundleForBrowsers, bundleLibrary, bundleScript, REPOSITORY } from "./bundler.js";

const ENTRY_POINTS = {
  index: "src/index.ts",
  cli: "src/cli/main.ts",
  "run-child": "src/cli/run-child.ts",
  vite: "src/typegen/vite.ts",
};

const folder = resolve(process.argv[2] ?? join(REPOSITORY, "dist"));
await bundle(ENTRY_POINTS, folder);
await bundleForBrowsers(folder);
await bundleLibrary(join(folder, "lib"));
await bundleScript("src/icd/server/main.ts", join(folder, "icd-server-code.cjs"));
await bundleScript("src/icd/server/start.ts", join(folder, "icd-server.cjs"));
await bundlePlayground(join(folder, "playground"));
// The shim is compiled on the user's machine.
cpSync(join(REPOSITORY, "src/icd/shim"), join(folder, "shim"), { recursive: true });
