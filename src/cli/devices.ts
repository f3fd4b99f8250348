/** `weftcl devices`. */
import { type Device, OWN_PLATFORM, searchDevices } from "../api/device.js";
import { type BackendChoice, chooseBackend } from "../devices/cpu-backend.js";

const GIB = 2 ** 30;
const BACKEND_TITLES = { native: "native code", wasm: "WebAssembly" };

interface Listing {
  device: Device;
  backend: BackendChoice | undefined;
}

/** If WeftCL has no device of its own, it says why and fails, after listing the others. */
export async function printDevices({ json }: { json?: boolean }): Promise<void> {
  const { devices, reasons } = await searchDevices({});
  const listed = devices.map((device) => ({ device, backend: backendOf(device) }));
  const records = listed.map(({ device, backend }) => ({ ...device, backend }));
  if (json) console.log(JSON.stringify(records, null, 2));
  else if (listed.length > 0) console.log(listed.map(describeDevice).join("\n\n"));
  for (const reason of reasons) console.error(`weftcl: ${reason}`);
  if (!devices.some((device) => device.platform === OWN_PLATFORM)) process.exitCode = 1;
}

function backendOf({ platform, type }: Device): BackendChoice | undefined {
  return platform === OWN_PLATFORM && type === "cpu" ? chooseBackend() : undefined;
}

function describeBackend({ name, reason, remedy }: BackendChoice): Record<string, string> {
  const choice = { "back end": `${BACKEND_TITLES[name]}: ${reason}` };
  return remedy ? { ...choice, "for more speed": remedy } : choice;
}

function describeDevice({ device, backend }: Listing): string {
  const facts = {
    type: device.type,
    version: device.version,
    ...(backend && describeBackend(backend)),
    "compute units": device.computeUnits,
    memory: `${(device.memoryBytes / GIB).toFixed(1)} GiB`,
    "largest buffer": `${(device.maxBufferBytes / GIB).toFixed(1)} GiB`,
    "local memory": `${device.localMemoryBytes / 1024} KiB`,
    "largest group": `${device.maxWorkGroupSize} work-items`,
  };
  const lines = Object.entries(facts).map(([name, value]) => `  ${name.padEnd(16)}${value}`);
  return [`${device.platform}: ${device.name}`, ...lines].join("\n");
}
