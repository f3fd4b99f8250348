/** `weftcl run`. Every argument and output is checked before the kernel starts. */

import { isSpirvFile } from "../compiler/spirv/words.js";
import { createContext, type Kernel, type Program } from "../index.js";
import { UsageError } from "./errors.js";
import { OutputFile, readBytes, withSourceFolder } from "./files.js";
import { type Operand, parseOperand } from "./operands.js";
import { planOutput } from "./outputs.js";

type Pair = [name: string, value: string];

export interface RunRequest {
  file: string;
  kernel?: string;
  global: number[];
  local?: number[];
  arg?: Pair[];
  out?: Pair[];
  constant?: Pair[];
  options?: string;
  platform?: string;
  device?: "cpu" | "gpu";
  check?: boolean;
}

export async function runKernel(request: RunRequest): Promise<void> {
  const { file, global, local, platform, device, check } = request;
  const bytes = readBytes(file);
  const source = isSpirvFile(file, bytes) ? bytes : bytes.toString();
  // The variable has findings written to standard error, and the option refuses other devices.
  if (check) process.env.WEFTCL_CHECK = "1";
  const context = await createContext({ platform, device, check, profiling: true });
  const options = withSourceFolder(request.options ?? "", file);
  const constants = request.constant && Object.fromEntries(request.constant.map(parseConstant));
  const program = await context.build(source, { options, fileName: file, constants });
  if (program.log.trim()) console.error(program.log.trimEnd());

  const kernel = chooseKernel(program, request);
  checkNames(kernel, request);
  const texts = new Map(request.arg);
  const operands = new Map<string, Operand>();
  for (const parameter of kernel.parameters) {
    const text = texts.get(parameter.name) as string;
    operands.set(parameter.name, await parseOperand(context, parameter, text));
  }
  const outputs = (request.out ?? []).map(([name, path]) =>
    planOutput(name, operands.get(name) as Operand, path),
  );
  checkDistinct(outputs.flatMap((output) => output.file ?? []));

  const args = [...operands.values()].map((operand) => operand.argument);
  const { milliseconds } = await kernel.run(args, { global, local }).profile();

  const files: [OutputFile, Uint8Array[]][] = [];
  for (const output of outputs) {
    const parts = await output.encode();
    if (output.file) files.push([output.file, parts]);
    else for (const part of parts) process.stdout.write(part);
  }
  OutputFile.replaceAll(files);
  console.error(`${kernel.name} ran in ${milliseconds.toFixed(3)} ms on ${context.device.name}`);
  if (context.findings.length > 0) process.exitCode = 1;
}

function parseConstant([id, text]: Pair): [string, number | bigint | boolean] {
  if (text === "true" || text === "false") return [id, text === "true"];
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (Number.isNaN(value)) throw new UsageError(`constant ${id} must be a number, true or false`);
  return [id, /^-?\d+$/.test(text) && !Number.isSafeInteger(value) ? BigInt(text) : value];
}

function chooseKernel(program: Program, { file, kernel }: RunRequest): Kernel {
  const names = program.kernelNames;
  if (kernel !== undefined || names.length === 1) return program.kernel(kernel ?? names[0]);
  if (names.length === 0) throw new UsageError(`${file} has no kernel`);
  throw new UsageError(
    `${file} has several kernels; choose one with --kernel: ${names.join(", ")}`,
  );
}

function checkNames(kernel: Kernel, { arg = [], out = [] }: RunRequest): void {
  const declarations = kernel.parameters.map(({ typeName, name }) => `${typeName} ${name}`);
  const refuse = (fault: string): UsageError =>
    new UsageError(`${fault}; the kernel is ${kernel.name}(${declarations.join(", ")})`);

  const names = kernel.parameters.map(({ name }) => name);
  const unknown = [...arg, ...out].find(([name]) => !names.includes(name));
  if (unknown) throw refuse(`there is no argument '${unknown[0]}'`);
  const given = arg.map(([name]) => name);
  const twice = given.find((name, index) => given.indexOf(name) < index);
  if (twice) throw new UsageError(`argument '${twice}' is given twice`);
  // A pipe has no value to ask for: `parseOperand` refuses it.
  const missing = kernel.parameters.flatMap(({ name, kind }) =>
    kind === "pipe" || given.includes(name) ? [] : name,
  );
  if (missing.length > 0) {
    throw refuse(`missing ${missing.map((name) => `--arg ${name}=VALUE`).join(", ")}`);
  }
}

function checkDistinct(files: OutputFile[]): void {
  const targets = files.map((file) => file.target);
  const twice = files.find((file, index) => targets.indexOf(file.target) < index);
  if (twice) throw new UsageError(`two outputs would be written to ${twice.path}`);
}
