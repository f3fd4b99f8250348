/** WeftCL's own driver in a browser: the runtime with the WebAssembly device and the console. */
import { openBrowserDevice } from "../../devices/wasm/browser.js";
import type { Driver } from "../driver.js";
import { createDriver } from "./create-driver.js";

export function openBrowserDriver(): Driver {
  return createDriver({
    openDevices: () => [openBrowserDevice()],
    openGpus: () => [],
    readInclude: () => undefined,
    print: (text) => {
      if (text.length > 0) console.log(new TextDecoder().decode(text).replace(/\n$/, ""));
    },
  });
}
