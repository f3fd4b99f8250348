/**
 * Writes an optimized kernel as a PTX module. The assembler allocates registers and schedules.
 *
 * Needs: work-item queries lowered, and the form of `canonicalizeLoops`.
 */
import {
  type Alloca,
  type Block,
  type Const,
  type Func,
  type Global,
  type Inst,
  isInst,
  isPure,
  type Launch,
  type Phi,
  phis,
  type Terminator,
  terminator,
  type Value,
} from "../ir/ir.js";
import type { FenceKind } from "../ir/ops.js";
import type { Type } from "../ir/types.js";
import { inputFrom } from "../passes/edit.js";
import { hasEffect } from "../passes/remove-dead-code.js";
import type { KernelSignature } from "../signature.js";
import { findAlignments } from "./alignment.js";
import { writePure } from "./arithmetic.js";
import { readOnlyLoads } from "./buffers.js";
import {
  launchLayout,
  MAX_GROUP_ITEMS,
  MIN_COMPUTE_CAPABILITY,
  PTX_ENTRY,
  VECTOR_BYTES,
} from "./launch.js";
import {
  foldAddress,
  isArgumentBlock,
  LAUNCH_BLOCK,
  MemoryWriter,
  POINTER_BIAS,
} from "./memory.js";
import { blockSize, type PtxVariant } from "./plan.js";
import { writeSubGroup } from "./sub-groups.js";
import { moveType, PtxText } from "./text.js";
import { findVectors } from "./vectors.js";

export interface WriterSettings {
  signature: KernelSignature;
  variant: PtxVariant;
  parameterBytes: number;
  flushSubnormals: boolean;
  programOffsets: Map<Global, number>;
}

const LOCAL_ARGUMENTS = "local_arguments";
/** That of the widest vector type. */
const LOCAL_ARGUMENT_ALIGNMENT = 128;

const fences: Record<FenceKind, string> = {
  seq_cst: "fence.sc.gpu",
  leading_seq_cst: "fence.sc.gpu",
  acq_rel: "fence.acq_rel.gpu",
  group_seq_cst: "fence.sc.cta",
  group_acq_rel: "fence.acq_rel.cta",
};

export function writePtx(fn: Func, settings: WriterSettings): string {
  return new Writer(fn, settings).write();
}

/** The instructions with effects, and the values they need once offsets are folded into addresses. */
function neededValues(fn: Func): Set<Value> {
  const needed = new Set<Value>(fn.blocks.flatMap((block) => block.insts.filter(hasEffect)));
  for (const value of needed) {
    if (!isInst(value)) continue;
    const hasAddress = value.op === "load" || value.op === "store" || value.op === "atomic";
    for (const arg of hasAddress ? value.args.slice(1) : value.args) needed.add(arg);
    const base = hasAddress && foldAddress(value.args[0]).base;
    if (base && !isArgumentBlock(base)) needed.add(base);
  }
  return needed;
}

/** A parameter of more than 4 KiB needs the driver of CUDA 12.1. */
function ptxVersion(parameterBytes: number): string {
  return parameterBytes > 4096 ? "8.1" : "7.7";
}

function threadsDirective(variant: PtxVariant): string {
  const { localSize } = variant;
  if (!localSize) return `.maxntid ${MAX_GROUP_ITEMS}, 1, 1`;
  return `.reqntid ${blockSize(variant, { localSize }).join(", ")}`;
}

class Writer {
  private readonly text: PtxText;
  private readonly memory: MemoryWriter;
  private readonly needed: Set<Value>;
  private readonly readOnly: Set<Inst>;
  private readonly labels: Map<Block, string>;
  /** Each edge leaves a phi's input here, so that a block's phis take their values all at once. */
  private readonly phiInputs = new Map<Phi, string>();
  private readonly variables: string[] = [];

  constructor(
    private readonly fn: Func,
    private readonly settings: WriterSettings,
  ) {
    this.text = new PtxText(settings.flushSubnormals);
    this.needed = neededValues(fn);
    this.readOnly = readOnlyLoads(fn, settings.signature, settings.variant.distinctBuffers);
    const argumentsEscape = [...this.needed].some(isArgumentBlock);
    this.memory = new MemoryWriter(this.text, this.readOnly, argumentsEscape);
    this.labels = new Map(fn.blocks.map((block, index) => [block, `$b${index}`]));
  }

  write(): string {
    const { text, settings } = this;
    for (const value of this.needed) {
      if (value.op === "global") text.define(value, this.addressOf(value));
      if (value.op === "phi") this.phiInputs.set(value, text.newRegister(value.type));
    }
    this.writeBlocks();
    const takesLocalMemory = settings.signature.args.some(({ kind }) => kind === "local");
    const dynamic = `.extern .shared .align ${LOCAL_ARGUMENT_ALIGNMENT} .b8 ${LOCAL_ARGUMENTS}[];`;
    const parameter = `.param .align ${VECTOR_BYTES} .b8 ${LAUNCH_BLOCK}[${settings.parameterBytes}]`;
    return [
      `.version ${ptxVersion(settings.parameterBytes)}`,
      `.target sm_${MIN_COMPUTE_CAPABILITY}`,
      ".address_size 64",
      ...(takesLocalMemory ? [dynamic] : []),
      `.visible .entry ${PTX_ENTRY}(${parameter})`,
      threadsDirective(settings.variant),
      "{",
      ...text.registerDeclarations(),
      ...this.variables,
      ...text.lines,
      "}\n",
    ].join("\n");
  }

  private writeBlocks(): void {
    const { fn, text } = this;
    const { signature, variant } = this.settings;
    const alignments = findAlignments(fn, signature, !variant.unalignedBuffers);
    const keptRolled = new Set(
      fn.blocks.map(terminator).flatMap((end) => (end.unroll === 1 ? end.targets : [])),
    );
    for (const [index, block] of fn.blocks.entries()) {
      text.lines.push(`${this.labels.get(block)}:`);
      if (keptRolled.has(block)) text.emit('.pragma "nounroll"');
      const insts = block.insts.filter((inst) => this.needed.has(inst));
      const vectors = findVectors(insts, this.readOnly, alignments);
      for (const inst of insts) {
        const parts = vectors.get(inst);
        if (!parts) this.writeInst(inst, fn.blocks[index + 1]);
        else if (parts.length > 0) this.memory.access(parts);
      }
    }
  }

  private writeInst(inst: Inst, next: Block | undefined): void {
    switch (inst.op) {
      case "load":
      case "store":
        this.memory.access([inst]);
        break;
      case "atomic":
        this.memory.atomic(inst);
        break;
      case "subgroup":
        writeSubGroup(this.text, inst);
        break;
      case "barrier":
        this.text.emit("bar.sync", 0);
        break;
      case "fence":
        this.text.emit(fences[inst.kind ?? "seq_cst"]);
        break;
      case "jump":
      case "branch":
      case "return":
        this.writeTerminator(inst, next);
        break;
      default:
        this.text.define(inst, this.writeValue(inst));
    }
  }

  private writeValue(inst: Inst): string {
    const { text } = this;
    if (isPure(inst)) return writePure(text, inst);
    switch (inst.op) {
      case "phi":
        return text.compute(inst.type, `mov.${moveType(inst.type)}`, this.inputOf(inst));
      case "alloca":
        return this.declare("local", inst);
      case "launch":
        return this.launchValue(inst);
      case "workitem": {
        const axis = "xyz"[Number((inst.args[0] as Const).bits)];
        const special = `${inst.query === "local_id" ? "%tid" : "%ctaid"}.${axis}`;
        return text.compute("i64", "cvt.u64.u32", text.compute("i32", "mov.u32", special));
      }
      default:
        throw new Error(`the PTX writer was given a '${inst.op}'`);
    }
  }

  private writeTerminator(end: Terminator, next: Block | undefined): void {
    const { text } = this;
    if (end.op === "return") {
      text.emit("ret");
      return;
    }
    for (const phi of end.targets.flatMap(phis)) {
      if (!this.needed.has(phi)) continue;
      const input = text.operand(inputFrom(phi, end.block));
      text.emit(`mov.${moveType(phi.type)}`, this.inputOf(phi), input);
    }
    const [first, second] = end.targets;
    const jump = (guard: string, target: Block): void =>
      text.emit(`${guard}bra`, this.labels.get(target) as string);
    if (end.op === "jump") {
      if (first !== next) jump("", first);
      return;
    }
    const condition = text.register(end.args[0]);
    if (first !== next) jump(`@${condition} `, first);
    if (second !== next) jump(first === next ? `@!${condition} ` : "", second);
  }

  private inputOf(phi: Phi): string {
    return this.phiInputs.get(phi) as string;
  }

  private launchValue({ value, type }: Launch): string {
    const { text } = this;
    switch (value) {
      case "arguments": {
        const block = text.compute(type, "cvta.param.u64", LAUNCH_BLOCK);
        return text.compute(type, "add.s64", block, launchLayout.arguments);
      }
      case "local_arguments":
        return this.pointerTo(LOCAL_ARGUMENTS);
      case "printf_buffer":
        return this.header(type, launchLayout.printfBuffer);
      case "work_dim":
        return this.header(type, launchLayout.workDim);
    }
  }

  private addressOf(global: Global): string {
    const { type } = global;
    if (type === "ptr.local") return this.declare("shared", global);
    const offset = this.settings.programOffsets.get(global) as number;
    return this.text.compute(type, "add.s64", this.header(type, launchLayout.programData), offset);
  }

  private header(type: Type, offset: number): string {
    return this.text.compute(type, `ld.param.${moveType(type)}`, `[${LAUNCH_BLOCK}+${offset}]`);
  }

  private pointerTo(variable: string): string {
    const address = this.text.compute("i64", "mov.u64", variable);
    return this.text.compute("i64", "add.s64", address, POINTER_BIAS);
  }

  /** Gives a pointer to the new variable. */
  private declare(space: "local" | "shared", { size, align }: Global | Alloca): string {
    const name = `variable${this.variables.length}`;
    const alignment = Math.max(align, VECTOR_BYTES);
    this.variables.push(`  .${space} .align ${alignment} .b8 ${name}[${Math.max(size, 1)}];`);
    return this.pointerTo(name);
  }
}
