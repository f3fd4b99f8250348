/** `weftcl devices`. */
import { type Device, OWN_PLATFORM, searchDevices } from "../api/device.js";

const GIB = 2 ** 30;

/** If WeftCL has no device of its own, it says why and fails, after listing the others. */
export async function printDevices({ json }: { json?: boolean }): Promise<void> {
  const { devices, reasons } = await searchDevices({});
  if (json) console.log(JSON.stringify(devices, null, 2));
  else if (devices.length > 0) console.log(devices.map(describeDevice).join("\n\n"));
  for (const reason of reasons) console.error(`weftcl: ${reason}`);
  if (!devices.some((device) => device.platform === OWN_PLATFORM)) process.exitCode = 1;
}

function describeDevice(device: Device): string {
  const facts = {
    type: device.type,
    version: device.version,
    "compute units": device.computeUnits,
    memory: `${(device.memoryBytes / GIB).toFixed(1)} GiB`,
    "largest buffer": `${(device.maxBufferBytes / GIB).toFixed(1)} GiB`,
    "local memory": `${device.localMemoryBytes / 1024} KiB`,
    "largest group": `${device.maxWorkGroupSize} work-items`,
  };
  const lines = Object.entries(facts).map(([name, value]) => `  ${name.padEnd(16)}${value}`);
  return [`${device.platform}: ${device.name}`, ...lines].join("\n");
}
