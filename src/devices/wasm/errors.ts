/** The device's reasons for failing. */
import { DeviceError } from "../device.js";
import { Stop } from "./work.js";

const stopErrors: Record<Exclude<Stop, 0>, [DeviceError["kind"], string]> = {
  [Stop.cancelled]: ["cancelled", "the command was cancelled"],
  [Stop.trapped]: [
    "resources",
    "the kernel made an illegal access: outside the device's memory, or a misaligned atomic one",
  ],
  [Stop.outOfStack]: ["resources", "the kernel needs more stack than a WebAssembly thread has"],
  [Stop.unloadable]: ["resources", "a Worker could not load the kernel's code"],
};

export function stopError(stop: Stop): DeviceError | undefined {
  return stop === Stop.none ? undefined : new DeviceError(...stopErrors[stop]);
}

export function lossError(cause: string): DeviceError {
  return new DeviceError("lost", `the context is lost, because ${cause}; create a new one`);
}

export function blockingError(): DeviceError {
  return new DeviceError("resources", "a browser cannot block for a command; await it instead");
}
