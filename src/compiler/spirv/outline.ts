/**
 * The first pass over a module: what it declares about itself and about its ids, and where its
 * definitions and functions lie. Names and decorations come before what they describe.
 */
import { Budget, demand, refuse } from "./errors.js";
import { type Instruction, splitInstructions } from "./words.js";

/** Those that change the meaning of a kernel. The others promise what is not relied on. */
export interface Decorations {
  specId?: number;
  isPacked?: boolean;
  builtIn?: number;
  isVolatile?: boolean;
  isRestrict?: boolean;
  isReadOnly?: boolean;
  isByValue?: boolean;
  /** From `Sext` and `Zext`. */
  isSigned?: boolean;
  saturates?: boolean;
  rounding?: string;
  linkage?: { name: string; kind: "export" | "import" | "shared" };
  alignment?: number;
  alignmentId?: number;
  noSignedWrap?: boolean;
}

export interface EntryPoint {
  inst: Instruction;
  id: number;
  name: string;
}

export interface FunctionOutline {
  head: Instruction;
  params: Instruction[];
  /** From the first label on, after the line that was in force. Has no label for an import. */
  body: Instruction[];
}

const KERNEL_MODEL = 6;
const PHYSICAL_64 = 2;
const OPENCL_MEMORY_MODEL = 2;

export function roundingMode(code: number): string {
  return ["rte", "rtz", "rtp", "rtn"][code] ?? refuse(`${code} is not a rounding mode`);
}

function readLinkage(inst: Instruction): Decorations["linkage"] {
  const name = inst.text();
  const kind = (["export", "import", "shared"] as const)[inst.next()];
  demand(kind, "its linkage type is unknown");
  demand(!name.endsWith(".builtin"), `the name '${name}' is reserved`);
  return { name, kind };
}

const parameterAttributes: Record<number, Decorations> = {
  0: { isSigned: false },
  1: { isSigned: true },
  2: { isByValue: true },
  4: { isRestrict: true },
  6: { isReadOnly: true },
};

const decorationReaders: Record<number, (inst: Instruction) => Decorations | undefined> = {
  1: (inst) => ({ specId: inst.next() }),
  10: () => ({ isPacked: true }),
  11: (inst) => ({ builtIn: inst.next() }),
  19: () => ({ isRestrict: true }),
  21: () => ({ isVolatile: true }),
  24: () => ({ isReadOnly: true }),
  28: () => ({ saturates: true }),
  38: (inst) => parameterAttributes[inst.next()],
  39: (inst) => ({ rounding: roundingMode(inst.next()) }),
  41: (inst) => ({ linkage: readLinkage(inst) }),
  44: (inst) => ({ alignment: inst.next() }),
  46: (inst) => ({ alignmentId: inst.next() }),
  4469: () => ({ noSignedWrap: true }),
};

function append<T>(lists: Map<number, T[]>, id: number, item: T): void {
  const list = lists.get(id) ?? [];
  list.push(item);
  lists.set(id, list);
}

export class Outline {
  readonly budget: Budget;
  /** `OpCapability`, `OpExtension` and `OpExtInstImport`. */
  readonly requirements: Instruction[] = [];
  readonly entryPoints: EntryPoint[] = [];
  /** By entry point, each to be read from its mode on. */
  readonly modes = new Map<number, Instruction[]>();
  readonly names = new Map<number, string>();
  /** By `STRUCT.MEMBER`. */
  readonly memberNames = new Map<string, string>();
  readonly strings = new Map<number, string>();
  /** What LLVM's translator leaves in strings such as `kernel_arg_type.saxpy.float,float*,`. */
  readonly argumentLists = new Map<string, string>();
  /** Types, constants and variables. */
  readonly definitions: Instruction[] = [];
  readonly functions: FunctionOutline[] = [];
  readonly decorated = new Map<number, Decorations>();
  memoryModel: Instruction | undefined;
  private open: FunctionOutline | undefined;
  private line: Instruction | undefined;

  constructor(words: Uint32Array) {
    this.budget = new Budget(words.length);
    for (const inst of splitInstructions(words)) {
      inst.blame(() => (this.open ? this.addToFunction(this.open, inst) : this.add(inst)));
    }
    this.open?.head.refuse("the module is cut short before its OpFunctionEnd");
    demand(this.memoryModel, "the module has no OpMemoryModel");
  }

  decorations(id: number): Decorations {
    return this.decorated.get(id) ?? {};
  }

  /** After the capabilities, which better say what is wrong with a shader. */
  checkModels(): void {
    const inst = (this.memoryModel as Instruction).again();
    if (inst.next() !== PHYSICAL_64) {
      inst.refuse("pointers have 64 bits here, so it must be Physical64; compile for spir64");
    }
    if (inst.next() !== OPENCL_MEMORY_MODEL) inst.refuse("the memory model must be OpenCL");
    for (const entry of this.entryPoints) {
      if (entry.inst.again().next() !== KERNEL_MODEL) entry.inst.refuse("it is not a Kernel");
    }
  }

  private decorate(id: number, added: Decorations | undefined): void {
    if (added) this.decorated.set(id, { ...this.decorated.get(id), ...added });
  }

  private add(inst: Instruction): void {
    switch (inst.name) {
      case "Capability":
      case "Extension":
      case "ExtInstImport":
        this.requirements.push(inst);
        break;
      case "MemoryModel":
        demand(inst.rest().length === 2, "it must have two operands");
        this.memoryModel = inst;
        break;
      case "EntryPoint":
        inst.next();
        this.entryPoints.push({ inst, id: inst.next(), name: inst.text() });
        break;
      case "ExecutionMode":
      case "ExecutionModeId":
        append(this.modes, inst.next(), inst);
        break;
      case "Line":
      case "NoLine":
        this.line = inst;
        break;
      case "Function":
        this.open = { head: inst, params: [], body: this.line ? [this.line] : [] };
        this.line = undefined;
        this.functions.push(this.open);
        break;
      default:
        if (!this.annotate(inst)) this.definitions.push(inst);
    }
  }

  /** Gives false for an instruction that is no annotation. */
  private annotate(inst: Instruction): boolean {
    switch (inst.name) {
      case "String":
        this.addString(inst.next(), inst.text());
        return true;
      case "Name":
        this.names.set(inst.next(), inst.text());
        return true;
      case "MemberName":
        this.memberNames.set(`${inst.next()}.${inst.next()}`, inst.text());
        return true;
      case "Decorate":
      case "DecorateId":
        this.decorate(inst.next(), decorationReaders[inst.next()]?.(inst));
        return true;
      case "GroupDecorate": {
        const group = this.decorated.get(inst.next());
        for (const id of inst.rest()) this.decorate(id, group);
        return true;
      }
      default:
        return /^(Nop|Source.*|ModuleProcessed|.*Decorat.*)$/.test(inst.name);
    }
  }

  private addString(id: number, text: string): void {
    this.strings.set(id, text);
    const key = /^kernel_arg_type(_qual)?\.[^.]*/.exec(text)?.[0];
    if (key) this.argumentLists.set(key, text.slice(key.length + 1));
  }

  private addToFunction(fn: FunctionOutline, inst: Instruction): void {
    if (inst.name === "FunctionEnd") this.open = undefined;
    else if (inst.name === "FunctionParameter") fn.params.push(inst);
    else fn.body.push(inst);
  }
}
