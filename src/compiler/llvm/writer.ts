/** Writes lane code as an LLVM module in text, for LLVM 15 and later. */
import { KERNEL_SYMBOL, launchLayout } from "../cpu/launch.js";
import type { CpuTarget } from "../cpu/target.js";
import type { Fence, LaneFunction, LaneInst, Movement, PlainAccess } from "../spmd/lane-ir.js";
import { ArithmeticWriter } from "./arithmetic.js";
import { LaneAccessWriter } from "./lane-access.js";
import { Masks } from "./masks.js";
import { Operands } from "./operands.js";
import { Permuter } from "./permute.js";
import { FunctionText, integer, METADATA, typeText, type Val, zero } from "./text.js";
import { Variables } from "./variables.js";

export interface Options {
  target: CpuTarget;
  flushSubnormals: boolean;
  /** The kernel has loops of its own. */
  hasLoops: boolean;
}

export interface WrittenModule {
  text: string;
  /** An estimate of its size in machine instructions. */
  size: number;
}

/** LLVM's time for a block grows with the square of its size, in machine instructions. */
const MAX_BLOCK_SIZE = 600;
/**
 * Within a block, LLVM finishes one register's chain of arithmetic before it starts the next, and
 * the core then waits for each result. Short blocks keep them side by side: a fifth of `blackscholes`.
 */
const MAX_INTERLEAVED_SIZE = 96;

/**
 * A locked update orders all accesses, streamed stores too. LLVM's own choice is `mfence`, which
 * takes 70 ns on Zen 3 against 3. Adding nothing leaves the red zone as it was.
 */
const X86_FULL_FENCE =
  'call void asm sideeffect "lock addl $$0, -64(%rsp)", "~{memory},~{flags}"()';

class Writer {
  private readonly text = new FunctionText();
  private readonly masks: Masks;
  private readonly variables: Variables;
  private readonly operands: Operands;
  private readonly arithmetic: ArithmeticWriter;
  private readonly accesses: LaneAccessWriter;
  private readonly permuter: Permuter;
  private readonly registersPerValue: number;
  private readonly keptBlocks: string[] = [];

  constructor(
    private readonly code: LaneFunction,
    private readonly options: Options,
  ) {
    const { text } = this;
    this.masks = new Masks(text, options.target);
    this.variables = new Variables(text, code.blocks);
    this.operands = new Operands(text, this.variables, this.masks, code);
    this.arithmetic = new ArithmeticWriter(text, this.masks, this.operands);
    this.accesses = new LaneAccessWriter(
      text,
      this.masks,
      this.operands,
      options.target,
      code.params[0],
    );
    this.permuter = new Permuter(text, options.target);
    this.registersPerValue = Math.ceil((4 * code.lanes) / options.target.registerBytes);
  }

  write(): WrittenModule {
    const { text, operands, keptBlocks: kept } = this;
    const { blocks } = this.code;
    const labels = new Map(blocks.map((block) => [block, text.newLabel()]));
    for (const block of blocks) {
      text.start(labels.get(block) as string);
      this.variables.enter(block);
      for (const inst of block.insts) {
        this.boundBlock();
        const results = this.writeInst(inst);
        for (const [index, result] of inst.results.entries())
          operands.write(result, results[index]);
      }
      const targets = block.exit.targets.map((target) => `label %${labels.get(target)}`);
      const condition = block.exit.args.map((arg) => operands.read(arg));
      const weights = block.exit.isUsual ? ["!prof !1"] : [];
      const branch = `br ${[...condition, ...targets, ...weights].join(", ")}`;
      text.emit(targets.length === 0 ? "br label %leave" : branch);
      this.variables.leave(block);
    }
    this.variables.completePhis();
    const [launch, first, end, scratch] = this.code.params.map((param) => operands.read(param));
    const lines = [
      `target triple = "${this.options.target.triple}"`,
      `define void @${KERNEL_SYMBOL}(ptr noalias dereferenceable(${launchLayout.arguments}) ${launch.name}, ${first}, ${end}, ptr noalias align 128 ${scratch.name}) #0 {`,
      "entry:",
      text.allocas.join("\n"),
      `  br label %${labels.get(blocks[0])}`,
      text.lines.join("\n"),
      "leave:",
      // Streamed stores are ordered with no others until a fence.
      text.hasStreamed ? "  fence seq_cst" : "",
      "  ret void",
      "}",
      `@blocks = private constant [${kept.length} x ptr] [${kept.join(", ")}]`,
      ...text.declarations.values(),
      `attributes #0 = { ${this.attributes()} }`,
      ...METADATA,
      "",
    ];
    return { text: lines.join("\n"), size: text.lines.length * this.registersPerValue };
  }

  private attributes(): string {
    const { target, flushSubnormals } = this.options;

    const bits = 8 * target.registerBytes;
    return [
      "nounwind",
      `"target-cpu"="${target.cpu}"`,
      `"target-features"="${target.features}"`,
      `"prefer-vector-width"="${bits}"`,
      `"min-legal-vector-width"="${bits}"`,
      `"denormal-fp-math"="${flushSubnormals ? "preserve-sign" : "ieee"}"`,
    ].join(" ");
  }

  /**
   * Ends a long block with a jump to one whose address is taken, which LLVM does not merge back. At
   * a conditional branch it would sink the arithmetic, and spill what had been loaded for it.
   */
  private boundBlock(): void {
    const { text } = this;
    const isInterleaved = this.registersPerValue >= 4 && !this.options.hasLoops;
    const limit = isInterleaved ? MAX_INTERLEAVED_SIZE : MAX_BLOCK_SIZE;
    if (text.blockSize * this.registersPerValue < limit) return;
    const next = text.newLabel();
    this.keptBlocks.push(`ptr blockaddress(@${KERNEL_SYMBOL}, %${next})`);
    text.jump(next);
    text.start(next);
  }

  private writeInst(inst: LaneInst): Val[] {
    switch (inst.op) {
      case "load":
      case "store":
        return this.writePlainAccess(inst);
      case "loadLanes":
      case "storeLanes":
        return this.accesses.write(inst);
      case "atomic":
        return this.accesses.writeAtomic(inst);
      case "prefetch": {
        const hints = [0 /* read */, 3 /* nearest cache */, 1 /* data */];
        const address = this.operands.read(inst.args[0]);
        const args = [address, ...hints.map((hint) => integer("i32", hint))];
        this.text.call("llvm.prefetch.p0", undefined, args);
        return [];
      }
      case "fence":
        this.text.emit(this.fenceText(inst));
        return [];
      case "copy":
      case "splat":
      case "any":
      case "all":
      case "firstLane":
      case "sum":
      case "lastActive":
      case "maskBits":
        return [this.writeMovement(inst)];
      case "permute": {
        const [source, index] = inst.args.map((arg) => this.operands.read(arg));
        return [this.permuter.write(source, inst.picks ?? index)];
      }
      default:
        return [this.arithmetic.write(inst)];
    }
  }

  private fenceText({ scope, isAcquireRelease }: Fence): string {
    const order = isAcquireRelease ? "acq_rel" : "seq_cst";
    if (scope === "thread") return `fence syncscope("singlethread") ${order}`;
    const isX86 = this.options.target.architecture === "x86_64";
    return isX86 && !isAcquireRelease ? X86_FULL_FENCE : `fence ${order}`;
  }

  private writePlainAccess({ op, args, results, memory }: PlainAccess): Val[] {
    const { text, operands } = this;
    const [address, value] = args.map((arg) => operands.read(arg));
    const keyword = memory === "volatile" ? `${op} volatile` : op;
    if (op === "store") {
      text.emit(`${keyword} ${value}, ${address}, align 1`);
      return [];
    }
    const [element, length] = [operands.elementOf(results[0]), operands.lengthOf(results[0])];
    const metadata = memory === "invariant" ? ", !invariant.load !0" : "";
    const load = `${keyword} ${typeText(element, length)}, ${address}, align 1${metadata}`;
    return [text.value(element, length, load)];
  }

  private writeMovement({ op, args }: Movement): Val {
    const { text, masks } = this;
    const [value, mask] = args.map((arg) => this.operands.read(arg));
    switch (op) {
      case "copy":
        return value;
      case "splat":
        if (value.element !== "i1") return text.splat(value, this.code.lanes);
        return text.splat(text.cast("sext", value, masks.element), this.code.lanes);
      case "any":
        return masks.any(value);
      case "all":
        return masks.all(value);
      case "firstLane":
        return text.extract(value, 0);
      case "sum":
        return text.call(`llvm.vector.reduce.add.${value.suffix}`, zero(value.element, 0), [value]);
      case "lastActive":
        return text.extract(value, masks.activeLane(mask, "last"));
      case "maskBits":
        return text.cast("trunc", masks.toBits(value), "i32");
    }
  }
}

export function writeLlvm(code: LaneFunction, options: Options): WrittenModule {
  return new Writer(code, options).write();
}
