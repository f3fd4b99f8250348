/**
 * Makes a kernel of each entry point. SPIR-V knows less of a parameter than OpenCL C does: its name
 * and written type are there only if the producer kept them, and an integer has no sign.
 */
import type { KernelAttributes } from "../frontend/ast.js";
import { lowerKernel } from "../frontend/lower/kernels.js";
import { quoted } from "../frontend/types/names.js";
import { type CType, functionOf, type Parameter, pointerTo } from "../frontend/types/types.js";
import type { Kernel } from "../ir/ir.js";
import type { DataType, KernelArgument, ScalarName } from "../signature.js";
import { copyForCallee } from "./copy.js";
import { demand, refuse } from "./errors.js";
import { kindOf } from "./operand.js";
import type { Decorations, EntryPoint } from "./outline.js";
import type { ModuleScope } from "./scope.js";
import { distinctNames } from "./types.js";
import type { Instruction } from "./words.js";

interface Modes extends KernelAttributes {
  isInitializer?: boolean;
}

const MAX_LOCAL_EXTENT = 2 ** 31 - 1;

function report(modes: Modes, name: string, args: string): void {
  modes.reported = { ...modes.reported, [name]: `${name}(${args})` };
}

function readSize(modes: Modes, name: string, read: () => number): [number, number, number] {
  const size: [number, number, number] = [read(), read(), read()];
  const isValid = size.every((extent) => extent >= 1 && extent <= MAX_LOCAL_EXTENT);
  demand(isValid, `${size.join(" x ")} is not the size of a work-group`);
  report(modes, name, size.join(","));
  return size;
}

function hintedType(code: number): string {
  const element = ["char", "short", "int", "long", "half", "float", "double"][code & 0xffff];
  demand(element, "its type is unknown");
  return code >>> 16 > 1 ? `${element}${code >>> 16}` : element;
}

const modeNames: Record<number, string> = {
  17: "LocalSize",
  18: "LocalSizeHint",
  30: "VecTypeHint",
  31: "ContractionOff",
  33: "Initializer",
  34: "Finalizer",
  35: "SubgroupSize",
  36: "SubgroupsPerWorkgroup",
  37: "SubgroupsPerWorkgroupId",
  38: "LocalSizeId",
  39: "LocalSizeHintId",
};

function readMode(scope: ModuleScope, inst: Instruction, modes: Modes): void {
  const code = inst.next();
  const name = modeNames[code] ?? `${code}`;
  const read = (): number => (name.endsWith("Id") ? scope.integer(inst.next()) : inst.next());
  switch (name.replace(/Id$/, "")) {
    case "LocalSize":
      modes.requiredLocalSize = readSize(modes, "reqd_work_group_size", read);
      break;
    case "LocalSizeHint":
      readSize(modes, "work_group_size_hint", read);
      break;
    case "VecTypeHint":
      report(modes, "vec_type_hint", hintedType(read()));
      break;
    case "Initializer":
      modes.isInitializer = true;
      break;
    case "SubgroupSize":
      if (read() !== scope.target.subGroupWidth) {
        refuse(`its SubgroupSize must be the device's, ${scope.target.subGroupWidth}`);
      }
      break;
    // Nothing is contracted but `mad`, which asks for it.
    case "ContractionOff":
      break;
    default:
      refuse(`the execution mode ${name} is not supported`);
  }
}

/** An item for each parameter. A comma inside a template's brackets ends none. */
function listedInString(scope: ModuleScope, key: string, kernel: string): string[] {
  const list = scope.outline.argumentLists.get(`${key}.${kernel}`) ?? "";
  scope.outline.budget.spend(list.length);
  const items: string[] = [];
  let depth = 0;
  for (const piece of list.split(",")) {
    items.push(depth > 0 ? `${items.pop()},${piece}` : piece);
    depth += piece.split("<").length - piece.split(">").length;
  }
  return items;
}

function checkParameter(type: CType, name: string): void {
  const isValid =
    type.kind === "pointer"
      ? type.pointee.space !== "private" && type.pointee.space !== "generic"
      : kindOf(type) !== "bool" && !["event", "deviceEvent", "reserveId"].includes(type.kind);
  if (!isValid) refuse(`a kernel cannot take ${quoted(type)}, as it does in '${name}'`);
}

function qualified(type: CType, decorations: Decorations, words = ""): Parameter["declared"] {
  if (type.kind !== "pointer") return { type };
  const isConst = decorations.isReadOnly || words.includes("const");
  const pointee = { ...type.pointee, isConst, isVolatile: decorations.isVolatile };
  return { type: pointerTo(pointee), isRestrict: decorations.isRestrict };
}

/** Makes integers signed, and marks them as open to either sign. Structs stay shared. */
class SignlessTypes {
  private readonly known = new Map<DataType, DataType>();

  of(type: DataType): DataType {
    const result = this.known.get(type) ?? this.convert(type);
    this.known.set(type, result);
    return result;
  }

  private convert(type: DataType): DataType {
    if ("fields" in type) {
      return {
        ...type,
        fields: type.fields.map((field) => ({ ...field, type: this.of(field.type) })),
      };
    }
    if (type.kind === "array") return { ...type, element: this.of(type.element) };
    if (!("scalar" in type) || !type.scalar.startsWith("u")) return type;
    return { ...type, scalar: type.scalar.slice(1) as ScalarName, isSignless: true };
  }
}

/** By the written type, or else by how a narrow parameter is extended. */
function knownSign(written: string | undefined, { isSigned }: Decorations): boolean | undefined {
  const prefix = /^(u|unsigned )?(?:char|short|int|long)\d*\*?$/.exec(written ?? "");
  return prefix ? prefix[1] === undefined : isSigned;
}

function withSign(
  type: DataType,
  isSigned: boolean | undefined,
  signless: SignlessTypes,
): DataType {
  if (isSigned === undefined || !("scalar" in type)) return signless.of(type);
  const name = isSigned ? type.scalar.replace(/^u/, "") : type.scalar;
  return { ...type, scalar: name as ScalarName };
}

/** For a type whose name the module does not give. */
function spelled(argument: KernelArgument, isSigned: boolean | undefined): string {
  if (isSigned === false) return argument.typeName;
  return argument.typeName.replace(/^u(?=char|short|int|long)/, "");
}

export class KernelReader {
  private readonly signless = new SignlessTypes();

  constructor(private readonly scope: ModuleScope) {}

  read({ id, name }: EntryPoint): Kernel {
    const { scope } = this;
    const { outline } = scope;
    const { declaration, parameterIds } = scope.get(id, "function").callable;
    demand(/^[^;]+$/.test(name), "its name is empty or has a semicolon");
    demand(declaration.type.result.kind === "void", "a kernel must return void");
    outline.budget.spend(parameterIds.length);
    const modes: Modes = {};
    for (const mode of outline.modes.get(id) ?? []) {
      const inst = mode.again();
      inst.next();
      inst.blame(() => readMode(scope, inst, modes));
    }
    demand(!modes.isInitializer || parameterIds.length === 0, "an Initializer takes no parameters");

    const decorations = parameterIds.map((param) => outline.decorations(param));
    const names = distinctNames(
      parameterIds.map((param) => outline.names.get(param)),
      "arg",
    );
    const qualifiers = listedInString(scope, "kernel_arg_type_qual", name);
    const params = declaration.type.params.map((param, i) => {
      checkParameter(param.declared.type, names[i]);
      const declared = qualified(param.declared.type, decorations[i], qualifiers[i]);
      return { ...param, name: names[i], declared };
    });
    const type = functionOf(declaration.type.result, params, false);
    const head = { ...declaration, name, type, attributes: modes };
    const body = scope.symbols.func(declaration);
    const { signature, entry } = lowerKernel(head, scope.symbols, body, copyForCallee);
    outline.budget.spend(entry.blocks.reduce((sum, block) => sum + block.insts.length, 0));

    const written = listedInString(scope, "kernel_arg_type", name);
    signature.args = signature.args.map((arg, i) => this.refine(arg, written[i], decorations[i]));
    return modes.isInitializer ? { signature, entry, isInitializer: true } : { signature, entry };
  }

  private refine(
    given: KernelArgument,
    written: string | undefined,
    decorations: Decorations,
  ): KernelArgument {
    const isSigned = knownSign(written, decorations);
    const arg = {
      ...given,
      typeName: written?.replace(/[^\w :<>,*]/g, "_") || spelled(given, isSigned),
    };
    if (arg.kind === "value") return { ...arg, type: withSign(arg.type, isSigned, this.signless) };
    if (!("pointee" in arg)) return arg;
    return { ...arg, pointee: withSign(arg.pointee, isSigned, this.signless) };
  }
}
