#!/usr/bin/env node
/** The `weftcl` command. Each subcommand's work is loaded only when it runs. */
import { Command, InvalidArgumentError, Option } from "commander";
import { DRIVER_VERSION } from "../runtime/capabilities.js";
import { reportFailure, reportStrayFailures } from "./errors.js";
import { addExecCommand } from "./exec.js";
import { addIcdCommand } from "./icd.js";
import { runInChild } from "./run-in-child.js";

const EXAMPLES = `
Examples:
  weftcl devices
  weftcl build saxpy.cl --remarks
  weftcl run saxpy.cl --global 1024 --arg a=2 --arg x=x.npy --arg y=zeros:1024 --out y=y.npy`;

const DEVICES_HELP = `
Examples:
  weftcl devices
  weftcl devices --json`;

const BUILD_HELP = `
Examples:
  weftcl build saxpy.cl                              only check it
  weftcl build tiles.cl --options "-D N=4" --emit asm
  weftcl build saxpy.cl --emit types --out saxpy.cl.ts
  weftcl build saxpy.cl --remarks                    how was it vectorized?`;

const RUN_HELP = `
The kernel's signature gives each argument's type, and so what VALUE can be:
  a scalar or vector   3   -0.5   0xff   1,2,3,4   FILE.npy
  a struct             '{"mass": 2, "at": [0, 1]}'   FILE.npy (its bytes)
  a global pointer     FILE.npy   zeros:COUNT   zeros:ROWS,COLUMNS
  a local pointer      local:BYTES
  an image             FILE.png   FILE.npy   zeros:WIDTHxHEIGHT   (each may end in :TYPE, as :uint8)
  a sampler            sampler:linear,normalized,repeat   (any of these kinds of word, or none)

Examples:
  weftcl run saxpy.cl --global 1024 --arg a=2 --arg x=x.npy --arg y=zeros:1024 --out y=y.npy
  weftcl run sum.cl --kernel partial --global 4096 --local 256 \\
    --arg in=data.npy --arg sums=zeros:16 --arg scratch=local:1024 --out sums=-
  weftcl run blur.cl --global 640,480 --arg in=photo.png --arg out=zeros:640x480 --out out=blurred.png`;

const PLAYGROUND_HELP = `
Examples:
  weftcl playground
  weftcl playground --port 9000
  weftcl playground --out site/opencl     static files for any web server`;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Expected a number from 0 to 65535.");
}

function parseSizes(text: string): number[] {
  const sizes = text.split(",").map((size) => (/^\s*\d+\s*$/.test(size) ? Number(size) : 0));
  if (sizes.length <= 3 && sizes.every((size) => size > 0)) return sizes;
  throw new InvalidArgumentError("Expected one to three positive integers, such as 640,480.");
}

function addPair(text: string, pairs: [string, string][] = []): [string, string][] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Expected an argument's name, then =, then a value.");
  return [...pairs, [name, value]];
}

function addDevicesCommand(program: Command): void {
  program
    .command("devices")
    .description("list WeftCL's devices and those of installed OpenCL drivers")
    .option("--json", "print them as JSON")
    .addHelpText("after", DEVICES_HELP)
    .action(async (options) => (await import("./devices.js")).printDevices(options));
}

function addBuildCommand(program: Command): void {
  program
    .command("build")
    .description("check a file, and print the code of its kernels")
    .argument("<FILE.cl>", "OpenCL C source, C++ for OpenCL, or a SPIR-V module")
    .option("--options <TEXT>", "build options, as for clBuildProgram")
    .addOption(
      new Option("--emit <FORM>", "the code to print").choices([
        "ir",
        "llvm",
        "asm",
        "wasm",
        "ptx",
        "types",
      ]),
    )
    .option("--out <FILE.ts>", "with --emit types, write the module there")
    .option("--remarks", "say how each kernel was vectorized, and which accesses became gathers")
    .option(
      "--global <X[,Y[,Z]]>",
      "show the code for a launch of this size, not for any",
      parseSizes,
    )
    .option("--local <X[,Y[,Z]]>", "and with work-groups of this size", parseSizes)
    .addHelpText("after", BUILD_HELP)
    .action(async (file, options) => (await import("./build.js")).buildFile(file, options));
}

function addRunCommand(program: Command): void {
  program
    .command("run")
    .description("run a kernel on numbers, .npy arrays and PNG images")
    .argument("<FILE.cl>", "OpenCL C source, C++ for OpenCL, or a SPIR-V module")
    .option("--kernel <NAME>", "the kernel to run, if the file has several")
    .requiredOption("--global <X[,Y[,Z]]>", "the count of work-items", parseSizes)
    .option("--local <X[,Y[,Z]]>", "the size of a work-group", parseSizes)
    .option("--arg <NAME=VALUE>", "an argument of the kernel; give each of them", addPair)
    .option(
      "--out <NAME=FILE>",
      "save an argument as .npy or .png afterwards, or print it with -",
      addPair,
    )
    .option("--options <TEXT>", "build options, as for clBuildProgram")
    .option("--constant <ID=VALUE>", "set a specialization constant of SPIR-V", addPair)
    .option("--platform <NAME>", "use an installed driver, by part of its name")
    .addOption(new Option("--device <TYPE>", "the type of device").choices(["cpu", "gpu"]))
    .option(
      "--check",
      "report the kernel's bad accesses, races and the like, and fail if it has any",
    )
    .addHelpText("after", RUN_HELP)
    .action((file, options) => runInChild({ file, ...options }));
}

function addPlaygroundCommand(program: Command): void {
  program
    .command("playground")
    .description("serve a page, to this machine only, that teaches and runs OpenCL C")
    .option("--port <NUMBER>", "the port, or 0 for any free one", parsePort, 8120)
    .addOption(
      new Option("--out <FOLDER>", "write the page as static files instead").conflicts("port"),
    )
    .addHelpText("after", PLAYGROUND_HELP)
    .action(async (options) => (await import("./playground.js")).openPlayground(options));
}

const program = new Command("weftcl")
  .description("OpenCL with its own vectorizing compiler")
  .version(DRIVER_VERSION)
  .enablePositionalOptions()
  .addHelpText("after", EXAMPLES);
addDevicesCommand(program);
addBuildCommand(program);
addRunCommand(program);
addPlaygroundCommand(program);
addExecCommand(program);
addIcdCommand(program);

reportStrayFailures();
await program.parseAsync().catch(reportFailure);
