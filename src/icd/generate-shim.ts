/** Writes the parts of the shim that follow from the API table, the protocol and the installation. */
import * as cl from "../driver/index.js";
import {
  C_PARAMETERS,
  type CType,
  IMAGE_DESCRIPTION_BYTES,
  type Kind,
} from "../driver/parameters.js";
import {
  API_TABLE,
  cName,
  cParameters,
  ENTRY_NAMES,
  type EntryName,
  hasStatusParameter,
  type Returns,
} from "../driver/table.js";
import * as gl from "../runtime/gl/constants.js";
import { stringListQueries } from "../runtime/il-info.js";
import * as glProtocol from "./gl-protocol.js";
import * as protocol from "./protocol.js";

/** Gets the names of a kind's C parameters, and of the last count before them. */
type Attachments = (parameters: string[], count: string) => string[];

const attach = (pointer: string, size: string | number): string =>
  `attach(&call, ${pointer}, ${size})`;
const attachWords = (pointer: string, count: string): string =>
  attach(pointer, `8 * (uint64_t)${count}`);

/** What the server needs besides the arguments themselves. `server/decode.ts` reads it in this order. */
const ATTACHMENTS: Partial<Record<Kind, Attachments>> = {
  handles: ([count, list]) => [attachWords(list, count)],
  addresses: ([count, list]) => [attachWords(list, count)],
  sizes: ([list], count) => [attachWords(list, count)],
  names: ([names], count) => [`attach_strings(&call, ${count}, ${names}, NULL)`],
  pair: ([sizes]) => [attach(sizes, 16)],
  triple: ([sizes]) => [attach(sizes, 24)],
  range: ([sizes], count) => [attachWords(sizes, `(${count} > 3 ? 0 : ${count})`)],
  properties: ([list]) => [`attach_properties(&call, ${list})`],
  partition: ([list]) => [`attach_partition(&call, ${list})`],
  format: ([format]) => [attach(format, 8)],
  description: ([description]) => [attach(description, IMAGE_DESCRIPTION_BYTES)],
  string: ([text]) => [`attach_string(&call, ${text})`],
  options: ([text]) => [`attach_string(&call, ${text})`, "attach_current_folder(&call)"],
  value: ([size, bytes]) => [`attach_value(&call, ${bytes}, ${size})`],
  input: ([size, bytes]) => [`attach_value(&call, ${bytes}, ${size})`],
  pattern: ([bytes, size]) => [`attach_value(&call, ${bytes}, ${size})`],
  il: ([bytes, size]) => [attach(bytes, size)],
  color: ([color]) => [`attach_color(&call, ${color})`],
  sources: ([count, texts, lengths]) => [`attach_strings(&call, ${count}, ${texts}, ${lengths})`],
  binaries: ([lengths, binaries], count) => [
    `attach_binaries(&call, ${count}, ${binaries}, ${lengths})`,
  ],
  nativeKernel: ([, args, size, count, mems, places]) => [
    attach(args, size),
    attachWords(mems, count),
    attachWords(places, count),
  ],
  programInfoOut: ([name, capacity, value]) => [
    `attach_value(&call, ${name} == CL_PROGRAM_BINARIES ? ${value} : NULL, ${capacity})`,
  ],
};

const COUNTING_KINDS: Kind[] = ["handles", "addresses", "dimensions"];

const C_TYPES: Record<CType, string> = {
  uint: "uint32_t ",
  word: "uint64_t ",
  pointer: "const void *",
};

const GIVE_OBJECT = [
  "int32_t code = end_call(&call)",
  "if (status) *status = code",
  "return call.result",
];

const ENDINGS: Record<Returns, { type: string; statements: string[] }> = {
  status: { type: "int32_t", statements: ["return end_call(&call)"] },
  object: { type: "uint64_t", statements: GIVE_OBJECT },
  mapping: { type: "uint64_t", statements: GIVE_OBJECT },
  address: { type: "uint64_t", statements: ["end_call(&call)", "return call.result"] },
  nothing: { type: "void", statements: ["end_call(&call)"] },
};

/** The calls that lead to a new context. After a crash they start a new server. */
const RESTARTING: EntryName[] = [
  "getPlatformIDs",
  "getPlatformInfo",
  "getDeviceIDs",
  "getDeviceInfo",
  "createContext",
  "createContextFromType",
];

/** The calls that must see what the calling thread has told OpenGL. */
const AFTER_GL = /^(createFromGL|enqueueAcquireGL)/;

const DISPATCH_SLOTS = 192;

/** Slots that no row fills, but for those that only return `CL_INVALID_OPERATION`. */
const OTHER_SLOTS: Record<number, string> = {
  65: "find_extension_function",
  107: "find_platform_extension_function",
  136: "entry_clGetKernelSubGroupInfo",
};

/** The functions that make objects from fences and EGL images: slot and parameter count. */
const ABSENT_CREATORS: Record<number, number> = {
  92: 3,
  119: 6,
  122: 4,
};

function cFunction(head: string, statements: string[]): string {
  return `${head} {\n${statements.map((statement) => `  ${statement};\n`).join("")}}\n`;
}

function attachmentsOf(kinds: readonly Kind[], names: string[]): string[] {
  const rest = [...names];
  let count = "0";
  return kinds.flatMap((kind) => {
    const own = rest.splice(0, C_PARAMETERS[kind].length);
    if (COUNTING_KINDS.includes(kind)) count = own[0];
    return ATTACHMENTS[kind]?.(own, count) ?? [];
  });
}

function entryPoint(name: EntryName): string {
  const row = API_TABLE[name];
  const types = cParameters(row);
  const names = types.map((_, index) => `p${index}`);
  const parameters = types.map((type, index) => C_TYPES[type] + names[index]);
  if (hasStatusParameter(row)) parameters.push("int32_t *status");
  const { type, statements } = ENDINGS[row.returns];
  return cFunction(`${type} entry_${cName(name)}(${parameters.join(", ") || "void"})`, [
    ...(AFTER_GL.test(name) ? ["finish_host_gl()"] : []),
    `const uint64_t words[] = {${names.map((word) => `(uint64_t)${word}`).join(", ") || "0"}}`,
    `struct call call = begin_call(${row.slot}, ${RESTARTING.includes(name)}, words, ${names.length})`,
    ...attachmentsOf(row.kinds, names),
    ...(name === "getDeviceInfo" ? deviceInfoEnding() : statements),
  ]);
}

/** A list of strings must point into the host's own memory. */
function deviceInfoEnding(): string[] {
  const fillings = Object.entries(stringListQueries()).flatMap(([query, strings]) => [
    `static const char *const list${query}[] = {${strings.map(cString).join(", ")}}`,
    `if (code == CL_SUCCESS && p1 == ${query} && p3) memcpy((void *)p3, list${query}, sizeof list${query})`,
  ]);
  return ["int32_t code = end_call(&call)", ...fillings, "return code"];
}

function absentCreator(slot: string, parameterCount: number): string {
  const unused = Array.from({ length: parameterCount - 1 }, (_, index) => `p${index}`);
  const parameters = unused.map((name) => `uint64_t ${name}`).join(", ");
  return cFunction(`static void *absent_${slot}(${parameters}, int32_t *status)`, [
    ...unused.map((name) => `(void)${name}`),
    "if (status) *status = CL_INVALID_OPERATION",
    "return NULL",
  ]);
}

function dispatchTable(): string {
  const functions = Array.from({ length: DISPATCH_SLOTS }, (_, slot) =>
    slot in ABSENT_CREATORS ? `absent_${slot}` : (OTHER_SLOTS[slot] ?? "absent"),
  );
  for (const name of ENTRY_NAMES) functions[API_TABLE[name].slot] = `entry_${cName(name)}`;
  const rows = functions.map((name, slot) => `  [${slot}] = (entry_point)${name},\n`);
  return `const entry_point dispatch_table[] = {\n${rows.join("")}};\n`;
}

/** Some loaders also ask for `clGetPlatformInfo` this way. */
function extensionFunctions(): string {
  const names = ENTRY_NAMES.filter(
    (name) => /(EXT|KHR)$|GL/.test(name) || name === "getPlatformInfo",
  );
  const pairs = [
    ["clIcdGetPlatformIDsKHR", "clGetPlatformIDs"],
    ["clCreateProgramWithILKHR", "clCreateProgramWithIL"],
    ["clGetKernelSubGroupInfoKHR", "clGetKernelSubGroupInfo"],
    ...names.map((name) => [cName(name), cName(name)]),
  ];
  const rows = pairs.map(([name, entry]) => `  {"${name}", (entry_point)entry_${entry}},\n`);
  return `const struct named_entry_point extension_functions[] = {\n${rows.join("")}  {NULL, NULL},\n};\n`;
}

export function generateEntryPoints(): string {
  return [
    '#include "shim.h"\n',
    "#include <string.h>\n",
    ...ENTRY_NAMES.map(entryPoint),
    cFunction("static int32_t absent(void)", ["return CL_INVALID_OPERATION"]),
    ...Object.entries(ABSENT_CREATORS).map(([slot, count]) => absentCreator(slot, count)),
    dispatchTable(),
    extensionFunctions(),
  ].join("\n");
}

/** Every byte as an escape, so that no path can end the literal or form a trigraph. */
function cString(text: string): string {
  return `"${Array.from(Buffer.from(text), (byte) => `\\${byte.toString(8)}`).join("")}"`;
}

function glRequestStruct(): string {
  const members = glProtocol.GL_REQUEST_FIELDS.map(
    (field) => `  int64_t ${field.replace(/[A-Z]/g, "_$&").toLowerCase()};\n`,
  );
  return `struct gl_request {\n${members.join("")}  char failure[GL_FAILURE_BYTES];\n};\n`;
}

/** `serverCommand` is the program that runs the server, and its arguments. */
export function generateHeader(serverCommand: string[]): string {
  const constants = Object.entries({ ...protocol, ...glProtocol, ...cl, ...gl }).filter(
    ([, value]) => typeof value === "number",
  );
  const macros = constants.map(([name, value]) => `#define ${name} (${value})\n`);
  const command = `#define SERVER_COMMAND ${serverCommand.map(cString).join(", ")}\n`;
  return [...macros, command, glRequestStruct()].join("");
}
