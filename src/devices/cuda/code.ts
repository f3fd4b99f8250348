/** One variant of a kernel, assembled by the driver, which keeps a disk cache of its own. */
import { PTX_ENTRY } from "../../compiler/ptx/launch.js";
import type { PtxVariant } from "../../compiler/ptx/plan.js";
import { addressOf } from "../cpu/native.js";
import { DeviceError } from "../device.js";
import type { Context } from "./context.js";
import { check, cuda, describeStatus, type Handle, obtain, Status, textOf } from "./driver.js";

const JIT_ERROR_LOG_BUFFER = 5;
const JIT_ERROR_LOG_BUFFER_BYTES = 6;
const LOG_BYTES = 4096;
const MAX_DYNAMIC_SHARED_BYTES = 8;

function loadModule(ptx: string): Handle {
  const module = new BigUint64Array(1);
  const log = Buffer.alloc(LOG_BYTES);
  const options = Int32Array.of(JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_BYTES);
  const values = BigUint64Array.of(BigInt(addressOf(log)), BigInt(LOG_BYTES));
  const text = Buffer.from(`${ptx}\0`);
  const status = cuda().cuModuleLoadDataEx(module, text, options.length, options, values);
  if (status === Status.success) return Number(module[0]);
  throw new DeviceError(
    status === Status.outOfMemory ? "allocation" : "compilation",
    `the NVIDIA driver cannot load the kernel: ${describeStatus(status)}\n${textOf(log)}`.trim(),
  );
}

export class KernelCode {
  readonly entry: Handle;
  /** How long its latest launch took. */
  lastMilliseconds = 0;
  private readonly module: Handle;
  private localArgumentLimit: number;

  constructor(
    private readonly context: Context,
    ptx: string,
    readonly variant: PtxVariant,
  ) {
    const { cuModuleGetFunction, cuFuncGetAttribute } = cuda();
    const action = "load the kernel";
    this.module = loadModule(ptx);
    this.entry = obtain(action, cuModuleGetFunction, this.module, PTX_ENTRY);
    this.localArgumentLimit = obtain(
      action,
      cuFuncGetAttribute,
      MAX_DYNAMIC_SHARED_BYTES,
      this.entry,
    );
  }

  /** Padding can take a kernel that uses all its local memory past what the driver gives unasked. */
  allowLocalArguments(bytes: number): void {
    if (bytes <= this.localArgumentLimit) return;
    const status = cuda().cuFuncSetAttribute(this.entry, MAX_DYNAMIC_SHARED_BYTES, bytes);
    check(status, `give the kernel ${bytes} bytes of local memory`);
    this.localArgumentLimit = bytes;
  }

  release(): void {
    this.context.dispose(() => cuda().cuModuleUnload(this.module));
  }
}
