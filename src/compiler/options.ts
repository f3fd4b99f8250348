/** The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`. */

/** A version of OpenCL C, as `__OPENCL_C_VERSION__` gives it. A device need not have them all. */
export type Standard = 100 | 110 | 120 | 200 | 300 | 310;

export interface BuildOptions {
  /** In order. A definition is a name, with its parameter list if it has one. */
  macros: [definition: string, body: string][];
  includeFolders: string[];
  standard: Standard;
  /** The version of C++ for OpenCL, if that is the language. */
  cxx?: "1.0" | "2021";
  warnings: "show" | "hide" | "error";
  singlePrecisionConstants: boolean;
  flushSubnormals: boolean;
  fastRelaxedMath: boolean;
  finiteMathOnly: boolean;
  optimize: boolean;
  uniformWorkGroups: boolean;
  kernelArgInfo: boolean;
  /** `-g`, which has `enqueue_kernel` tell why it failed. */
  debug: boolean;
  createLibrary: boolean;
  enableLinkOptions: boolean;
}

export class InvalidOptionsError extends Error {
  override readonly name = "InvalidOptionsError";
}

type Stage = "build" | "compile" | "link";

interface Flag {
  /** `clBuildProgram` takes the compiler's flags. */
  takenBy: "compiler" | "linker" | "both";
  /** Absent where the flag only allows something that this compiler has no use for. */
  sets?: Partial<BuildOptions>;
}

const flags: Record<string, Flag> = {
  "-cl-single-precision-constant": {
    takenBy: "compiler",
    sets: { singlePrecisionConstants: true },
  },
  "-cl-denorms-are-zero": { takenBy: "both", sets: { flushSubnormals: true } },
  // Division and square root are always correctly rounded.
  "-cl-fp32-correctly-rounded-divide-sqrt": { takenBy: "compiler" },
  "-cl-opt-disable": { takenBy: "compiler", sets: { optimize: false } },
  "-cl-strict-aliasing": { takenBy: "compiler" },
  "-cl-uniform-work-group-size": { takenBy: "compiler", sets: { uniformWorkGroups: true } },
  "-cl-no-subgroup-ifp": { takenBy: "both" },
  "-cl-mad-enable": { takenBy: "compiler" },
  "-cl-no-signed-zeros": { takenBy: "both" },
  // How the specification spelled the linker's option before version 3.0.
  "-cl-no-signed-zeroes": { takenBy: "linker" },
  "-cl-unsafe-math-optimizations": { takenBy: "both" },
  "-cl-finite-math-only": { takenBy: "both", sets: { finiteMathOnly: true } },
  "-cl-fast-relaxed-math": {
    takenBy: "both",
    sets: { fastRelaxedMath: true, finiteMathOnly: true },
  },
  "-w": { takenBy: "compiler", sets: { warnings: "hide" } },
  "-Werror": { takenBy: "compiler", sets: { warnings: "error" } },
  "-cl-kernel-arg-info": { takenBy: "both", sets: { kernelArgInfo: true } },
  "-g": { takenBy: "both", sets: { debug: true } },
  "-create-library": { takenBy: "linker", sets: { createLibrary: true } },
  "-enable-link-options": { takenBy: "linker", sets: { enableLinkOptions: true } },
};

type Language = Pick<BuildOptions, "standard" | "cxx">;

const languages: Record<string, Language> = {
  "CL1.0": { standard: 100 },
  "CL1.1": { standard: 110 },
  "CL1.2": { standard: 120 },
  "CL2.0": { standard: 200 },
  "CL3.0": { standard: 300 },
  "CL3.1": { standard: 310 },
  "CLC++": { standard: 200, cxx: "1.0" },
  "CLC++1.0": { standard: 200, cxx: "1.0" },
  "CLC++2021": { standard: 300, cxx: "2021" },
};

export function parseBuildOptions(text: string, stage: Stage): BuildOptions {
  const options = defaultOptions();
  const words = splitWords(text).values();
  const seen = new Set<string>();
  for (const word of words) {
    seen.add(word);
    if (Object.hasOwn(flags, word)) {
      checkStage(word, flags[word].takenBy, stage);
      Object.assign(options, flags[word].sets);
    } else if (word.startsWith("-D") || word.startsWith("-I")) {
      checkStage(word, "compiler", stage);
      const operand: string | undefined = word.length > 2 ? word.slice(2) : words.next().value;
      if (operand === undefined) throw new InvalidOptionsError(`'${word}' needs a value after it`);
      if (word.startsWith("-D")) options.macros.push(parseMacro(operand));
      else options.includeFolders.push(operand);
    } else if (word.startsWith("-cl-std=")) {
      checkStage(word, "compiler", stage);
      Object.assign(options, { cxx: undefined }, parseLanguage(word.slice("-cl-std=".length)));
    } else {
      throw new InvalidOptionsError(`unknown option '${word}'`);
    }
  }
  // With no warnings there is nothing to turn into errors, whichever flag came first.
  if (seen.has("-w")) options.warnings = "hide";
  if (options.enableLinkOptions && !options.createLibrary) {
    throw new InvalidOptionsError("'-enable-link-options' needs '-create-library'");
  }
  return options;
}

function defaultOptions(): BuildOptions {
  return {
    macros: [],
    includeFolders: [],
    standard: 120,
    warnings: "show",
    singlePrecisionConstants: false,
    flushSubnormals: false,
    fastRelaxedMath: false,
    finiteMathOnly: false,
    optimize: true,
    uniformWorkGroups: false,
    kernelArgInfo: false,
    debug: false,
    createLibrary: false,
    enableLinkOptions: false,
  };
}

/** Double quotes group and are dropped, and `\"` is a quote that stays, as in other drivers. */
function splitWords(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quoted = false;
  for (const [piece] of text.matchAll(/\\"|\s+|[^\s"\\]+|["\\]/g)) {
    if (!quoted && /^\s/.test(piece)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (piece === '"') {
      quoted = !quoted;
      word ??= "";
    } else {
      word = (word ?? "") + (piece === '\\"' ? '"' : piece);
    }
  }
  if (quoted) throw new InvalidOptionsError("a double quote in the options is never closed");
  return word === undefined ? words : [...words, word];
}

function checkStage(word: string, takenBy: Flag["takenBy"], stage: Stage): void {
  if (takenBy === (stage === "link" ? "compiler" : "linker")) {
    throw new InvalidOptionsError(`'${word}' is an option of the ${takenBy} only`);
  }
}

function parseMacro(operand: string): [definition: string, body: string] {
  const match = /^([\p{ID_Start}_$][\p{ID_Continue}$]*(?:\([^)]*\))?)(?:=(.*)|$)/u.exec(operand);
  if (!match) {
    throw new InvalidOptionsError(`'-D ${operand}' is neither NAME nor NAME=DEFINITION`);
  }
  return [match[1], match[2] ?? "1"];
}

function parseLanguage(name: string): Language {
  const key = name.toUpperCase();
  if (Object.hasOwn(languages, key)) return languages[key];
  const known = Object.keys(languages).join(", ");
  throw new InvalidOptionsError(`'-cl-std=${name}' names none of the versions ${known}`);
}
