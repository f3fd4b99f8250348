/** Writes lane code of 1, 4, 8 or 16 lanes as WebAssembly functions. */
import { KERNEL_SYMBOL } from "../cpu/launch.js";
import type { LaneBlock, LaneFunction, LaneInst } from "../spmd/lane-ir.js";
import { AccessWriter } from "./accesses.js";
import { Addresses } from "./addresses.js";
import { ArithmeticWriter } from "./arithmetic.js";
import { AtomicWriter } from "./atomics.js";
import { type Expr, expr, get, WasmFunction } from "./code.js";
import { writeControlFlow } from "./control-flow.js";
import { I64 } from "./formats.js";
import { Operands } from "./operands.js";
import { permute } from "./permute.js";
import { findPins } from "./pins.js";
import { loadScalar } from "./records.js";

class Writer {
  private readonly fn = new WasmFunction(KERNEL_SYMBOL, ["i32", "f64", "f64", "i32"]);
  private readonly operands: Operands;
  private readonly addresses: Addresses;
  private readonly arithmetic: ArithmeticWriter;
  private readonly accesses: AccessWriter;
  private readonly atomics: AtomicWriter;
  private readonly hoisted = new Set<LaneInst>();

  constructor(
    private readonly code: LaneFunction,
    private readonly sharedMemory: boolean,
  ) {
    const { fn } = this;
    const operands = new Operands(fn, code);
    const addresses = new Addresses(fn, operands);
    const context = { fn, operands, addresses, scratch: get(fn.params[3]), sharedMemory };
    this.operands = operands;
    this.addresses = addresses;
    this.arithmetic = new ArithmeticWriter(fn, operands);
    this.accesses = new AccessWriter(context);
    this.atomics = new AtomicWriter(context);
  }

  write(): WasmFunction[] {
    const { fn, code } = this;
    code.params.forEach((param, index) => {
      const value = get(fn.params[index]);
      const conversion = value.type === "i32" ? "extend_i32_u" : "trunc_sat_f64_s";
      this.operands.write(param, [I64.op(conversion, value)]);
    });
    this.hoistLaunchLoads();
    writeControlFlow(fn, code.blocks, (block) => this.writeBlock(block));
    this.addresses.trapIfLoadsStrayed();
    return [fn, ...fn.callees.values()];
  }

  /** An engine moves no load out of a loop, and so nothing that is computed from one. */
  private hoistLaunchLoads(): void {
    const { fn, code, operands } = this;
    const values = new Map<string, Expr>();
    for (const block of code.blocks) {
      for (const inst of block.insts) {
        if (inst.op !== "load" || inst.memory !== "invariant") continue;
        const [result] = inst.results;
        const { root, offset } = this.addresses.split(inst.args[0]);
        if (root !== code.params[0] || result.wide || operands.isVariable(result)) continue;
        const key = `${result.type} ${offset}`;
        const value =
          values.get(key) ?? loadScalar(result.type, { address: get(fn.params[0]), offset });
        values.set(key, value);
        operands.write(result, [value]);
        this.hoisted.add(inst);
      }
    }
  }

  private writeBlock({ insts, exit }: LaneBlock): Expr | undefined {
    const { operands } = this;
    this.addresses.forgetNotes();
    const pins = findPins(
      insts.filter((inst) => !this.hoisted.has(inst)),
      operands,
    );
    for (const inst of insts) {
      if (this.hoisted.has(inst)) continue;
      const values = this.writeInst(inst);
      for (const [index, result] of inst.results.entries()) operands.write(result, values[index]);
      for (const pinned of pins.get(inst) ?? []) this.accesses.discard(pinned);
    }
    return exit.op === "branch" ? operands.scalar(exit.args[0]) : undefined;
  }

  /** Gives the parts of each result. */
  private writeInst(inst: LaneInst): Expr[][] {
    switch (inst.op) {
      case "load":
      case "store":
        return this.accesses.writePlain(inst);
      case "loadLanes":
      case "storeLanes":
        return this.accesses.writeLanes(inst);
      case "atomic":
        return this.atomics.write(inst);
      case "prefetch":
        return [];
      case "fence":
        if (inst.scope === "device" && this.sharedMemory) this.fn.emit(expr("atomic.fence", []));
        return [];
      case "copy":
      case "splat":
      case "any":
      case "all":
      case "firstLane":
      case "sum":
      case "lastActive":
      case "maskBits":
        return [this.arithmetic.move(inst)];
      case "permute":
        return [permute(this.operands, inst)];
      default:
        return [this.arithmetic.write(inst)];
    }
  }
}

/** The first function is the kernel's entry. */
export function writeWasm(code: LaneFunction, sharedMemory: boolean): WasmFunction[] {
  return new Writer(code, sharedMemory).write();
}
