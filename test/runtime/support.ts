/** A context on the real CPU device, and short forms of the calls that most tests need. */
import { expect } from "vitest";
import { openChosenCpu } from "../../src/devices/cpu-backend.js";
import * as cl from "../../src/driver/index.js";
import { openWeftDriver } from "../../src/driver/weft/index.js";

export { cl };

// Enough for sub-devices and for kernels side by side, whatever the machine has.
process.env.WEFTCL_THREADS = "4";

export const utf8 = (text) => new TextEncoder().encode(text);
export const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
export const asText = (bytes) => new TextDecoder().decode(bytes.subarray(0, -1));
export const asInt = (bytes) => new Int32Array(bytes.slice().buffer)[0];
export const asSizes = (bytes) => Array.from(new BigUint64Array(bytes.slice().buffer), Number);
export const asSize = (bytes) => asSizes(bytes)[0];
export const counting = (length) => Uint8Array.from({ length }, (_, index) => index);

export function expectCode(code, call, reason?) {
  let error: unknown;
  try {
    call();
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(cl.ClError);
  expect(cl.errorName(error.code), error.message).toBe(cl.errorName(code));
  if (reason) expect(error.reason).toMatch(reason);
  return error;
}

let cpu: unknown;

/** All drivers of a test file share one device, and so one pool of threads. */
export function cpuDevice() {
  cpu ??= openChosenCpu();
  return cpu;
}

/** The CPU device, with some of its methods replaced. */
export function cpuDeviceWith(methods) {
  return Object.assign(Object.create(cpuDevice()), methods);
}

export class Bench {
  constructor(hooks = {}) {
    this.driver = openWeftDriver({
      openDevices: () => [cpuDevice()],
      openGpus: () => [],
      ...hooks,
    });
    [this.platform] = this.driver.getPlatformIDs();
    [this.device] = this.driver.getDeviceIDs(this.platform, cl.CL_DEVICE_TYPE_DEFAULT);
    this.context = this.driver.createContext(null, [this.device]);
    this.queue = this.newQueue();
  }

  newQueue(flags = 0) {
    return this.driver.createCommandQueue(this.context, this.device, flags);
  }

  /** Of this size, or a copy of this array. */
  buffer(contents, flags = 0) {
    const { driver, context } = this;
    if (typeof contents === "number") return driver.createBuffer(context, flags, contents, null);
    const host = bytesOf(contents);
    return driver.createBuffer(context, flags | cl.CL_MEM_COPY_HOST_PTR, host.length, host);
  }

  read(buffer, Type = Uint8Array, queue = this.queue) {
    const host = new Uint8Array(asSize(this.driver.getMemObjectInfo(buffer, cl.CL_MEM_SIZE)));
    this.wait(this.driver.enqueueReadBuffer(queue, buffer, 0, host.length, host, [], true));
    return [...new Type(host.buffer)];
  }

  /** Sets the buffer's first byte. */
  poke(queue, buffer, value, waitList = []) {
    const pattern = Uint8Array.of(value);
    return this.driver.enqueueFillBuffer(queue, buffer, pattern, 1, 0, 1, waitList, true);
  }

  wait(event) {
    this.driver.waitForEvents([event]);
    this.driver.releaseEvent(event);
  }

  status(event) {
    return asInt(this.driver.getEventInfo(event, cl.CL_EVENT_COMMAND_EXECUTION_STATUS));
  }

  program(source) {
    return this.driver.createProgramWithSource(this.context, [utf8(source)]);
  }

  /** The source's first kernel. */
  kernel(source, ...args) {
    const program = this.program(source);
    this.driver.buildProgram(program, [], null);
    const [kernel, ...others] = this.driver.createKernelsInProgram(program);
    for (const other of others) this.driver.releaseKernel(other);
    this.driver.releaseProgram(program);
    this.setArgs(kernel, ...args);
    return kernel;
  }

  /** Each is a handle, a typed array with a value, or `{ local: bytes }`. */
  setArgs(kernel, ...args) {
    args.forEach((arg, index) => {
      const array = typeof arg === "number" ? BigUint64Array.of(BigInt(arg)) : arg;
      const value = arg.local ? null : bytesOf(array);
      this.driver.setKernelArg(kernel, index, arg.local ?? value.length, value);
    });
  }

  launch(kernel, global, { local = null, offset = null, queue = this.queue, after = [] } = {}) {
    const { driver } = this;
    const workDim = global.length;
    return driver.enqueueNDRangeKernel(queue, kernel, workDim, offset, global, local, after, true);
  }
}
