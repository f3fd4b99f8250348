/** Spells a program's structs and kernels as TypeScript types. `api/arguments.ts` takes them all. */
import { SCALAR_ARRAYS, scalarsWithin } from "../api/arrays.js";
import { type Composite, compositesOf, isComposite, namedFields } from "../api/layouts.js";
import { type Parameter, parametersOf } from "../api/parameters.js";
import { elementOf, isBool } from "../api/values.js";
import type { DataType, Field, KernelSignature, ScalarName } from "../compiler/signature.js";
import { capitalized, Names } from "./names.js";

/** More is accepted than is given back: a number for a `long`, or one field of a union. */
type Direction = "read" | "written";

type Member = [name: string, type: string, comment?: string];

export class Declarations {
  /** Each after those within it. Its `read` name is also that of its layout's constant. */
  readonly structs = new Map<Composite, Record<Direction, string>>();
  private readonly names = new Names();

  constructor(private readonly kernels: KernelSignature[]) {
    const types = compositesOf(kernels.flatMap(parametersOf));
    // The source's own names go first, so that one made up here never displaces them.
    const names = types.map((type) => type.name && this.names.claim(type.name));
    for (const [index, type] of types.entries()) {
      const read = names[index] || this.names.claim("Unnamed");
      this.structs.set(type, { read, written: this.names.claim(`${read}Input`) });
    }
  }

  /** `StructType<Body, BodyInput>`, and likewise for another generic type. */
  instance(generic: string, type: Composite): string {
    return `weftcl.${generic}<${this.value(type, "read")}, ${this.value(type, "written")}>`;
  }

  /** The paragraphs that declare every type, ending with `Kernels`. */
  paragraphs(): string[] {
    const paragraphs = [...this.structs].flatMap(([type, { read, written }]) => [
      `export type ${read} = ${objectType(this.members(namedFields(type), "read"))};`,
      `export type ${written} = ${this.input(type)};`,
    ]);
    const kernels = this.kernels.map((signature): Member => {
      const { name } = signature;
      const alias = this.names.claim(
        `${capitalized(name).replace(/^\d|[^\p{ID_Continue}$]/gu, "_")}Arguments`,
      );
      paragraphs.push(`export type ${alias} = ${this.arguments(parametersOf(signature))};`);
      return [name, alias];
    });
    const all = kernels.length > 0 ? objectType(kernels) : "Record<never, never>";
    return [...paragraphs, `export type Kernels = ${all};`];
  }

  private members(fields: Field[], direction: Direction): Member[] {
    return fields.map(({ name, type }) => [name, this.value(type, direction)]);
  }

  /** An anonymous member's fields stand among those of its owner. */
  private input({ kind, fields }: Composite): string {
    const present = fields.filter(({ type }) => type.size > 0);
    const named = this.members(
      present.filter(({ name }) => name !== ""),
      "written",
    );
    const anonymous = present.flatMap(({ name, type }) =>
      name === "" && isComposite(type) ? [`(${this.input(type)})`] : [],
    );
    if (kind === "union" && present.length > 0) {
      const choices = named.map(([name, type]) => `{ ${name}: ${type} }`);
      return [...choices, ...anonymous].join(" | ");
    }
    const hasObject = named.length > 0 || anonymous.length === 0;
    return [...(hasObject ? [objectType(named)] : []), ...anonymous].join(" & ");
  }

  private value(type: DataType, direction: Direction): string {
    switch (type.kind) {
      case "scalar":
        if (!type.scalar.endsWith("long")) return "number";
        return direction === "read" ? "bigint" : "number | bigint";
      case "vector":
      case "array": {
        const element = elementOf(type);
        const item = this.value(element, direction);
        const list =
          type.kind === "vector"
            ? `[${Array(type.length).fill(item).join(", ")}]`
            : `${item.includes(" ") ? `(${item})` : item}[]`;
        if (direction === "read") return list;
        const typed = element.kind === "scalar" ? ` | ${SCALAR_ARRAYS[element.scalar].name}` : "";
        return `readonly ${list}${typed}`;
      }
      case "struct":
      case "union":
        return (this.structs.get(type) as Record<Direction, string>)[direction];
      case "opaque":
        return isBool(type) ? "boolean" : "Uint8Array";
    }
  }

  private arguments(parameters: Parameter[]): string {
    const members = parameters.map(
      (parameter): Member => [parameter.name, this.argument(parameter), parameter.typeName],
    );
    const inOrder = members.map(([, type]) => `\n  ${type},`).join("");
    return `${objectType(members)} | readonly [${inOrder && `${inOrder}\n`}]`;
  }

  private argument(parameter: Parameter): string {
    switch (parameter.kind) {
      case "value":
        return this.value(parameter.type, "written");
      case "buffer":
        return `${this.buffer(parameter.element, parameter.writable)} | null`;
      case "local":
        return "weftcl.LocalMemory";
      case "image":
        return "weftcl.DeviceImage";
      case "pipe":
        return "weftcl.Pipe";
      case "sampler":
        return "weftcl.Sampler";
    }
  }

  private buffer(element: DataType, writable: boolean): string {
    if (isComposite(element)) {
      const buffer = this.instance("StructBuffer", element);
      return writable ? buffer : `${buffer} | readonly ${this.value(element, "written")}[]`;
    }
    const arrays = scalarsWithin(element).flatMap(arraysOf);
    if (arrays.length === 0) return "weftcl.TypedArray | weftcl.DeviceBuffer | weftcl.StructBuffer";
    return [...arrays, ...arrays.map((array) => `weftcl.DeviceBuffer<${array}>`)].join(" | ");
  }
}

function arraysOf(scalar: ScalarName): string[] {
  return scalar === "uchar" ? ["Uint8Array", "Uint8ClampedArray"] : [SCALAR_ARRAYS[scalar].name];
}

function objectType(members: Member[]): string {
  // `{}` would admit any object.
  if (members.length === 0) return "Record<string, never>";
  const lines = members.map(([name, type, comment]) => {
    const heading = comment ? `  /** \`${comment}\` */\n` : "";
    // SPIR-V lets a kernel have any name.
    const key = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) ? name : JSON.stringify(name);
    return `${heading}  ${key}: ${type};\n`;
  });
  return `{\n${lines.join("")}}`;
}
