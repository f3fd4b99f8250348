/**
 * The one description of the C API. The ICD's C functions, its server's dispatch and the bindings
 * to installed drivers all come from these rows, and the compiler checks them against `Driver`.
 */
import type { EntryPoints } from "./driver.js";
import { C_PARAMETERS, type CType, type Kind, type KindArguments } from "./parameters.js";

export type EntryName = keyof EntryPoints;

/** A function that returns an `object` or a `mapping` has a last parameter for its status. */
export type Returns = "status" | "object" | "mapping" | "address" | "nothing";

export interface Row<Kinds extends readonly Kind[] = readonly Kind[]> {
  /** The function's index in the dispatch table of `cl_khr_icd`. */
  slot: number;
  returns: Returns;
  kinds: Kinds;
}

function row<Kinds extends Kind[]>(slot: number, returns: Returns, ...kinds: Kinds): Row<Kinds> {
  return { slot, returns, kinds };
}

function call<Kinds extends Kind[]>(slot: number, ...kinds: Kinds): Row<Kinds> {
  return row(slot, "status", ...kinds);
}

function create<Kinds extends Kind[]>(slot: number, ...kinds: Kinds): Row<Kinds> {
  return row(slot, "object", ...kinds);
}

/** A queue, the command's own parameters, a wait list and an event. */
type CommandRow<Kinds extends Kind[]> = Row<["handle", ...Kinds, "handles", "eventOut"]>;

function command<Kinds extends Kind[]>(slot: number, ...kinds: Kinds): CommandRow<Kinds> {
  return { slot, returns: "status", kinds: ["handle", ...kinds, "handles", "eventOut"] };
}

function map<Kinds extends Kind[]>(slot: number, ...kinds: Kinds): CommandRow<Kinds> {
  return { ...command(slot, ...kinds), returns: "mapping" };
}

// biome-ignore format: one row to a line
const rows = {
  getPlatformIDs: call(0, "handlesOut"),
  getPlatformInfo: call(2, "handle", "infoOut"),
  getDeviceIDs: call(3, "handle", "size", "handlesOut"),
  getDeviceInfo: call(4, "handle", "infoOut"),
  createSubDevices: call(95, "handle", "partition", "handlesOut"),
  retainDevice: call(96, "handle"),
  releaseDevice: call(97, "handle"),
  createSubDevicesEXT: call(91, "handle", "partition", "handlesOut"),
  retainDeviceEXT: call(92, "handle"),
  releaseDeviceEXT: call(93, "handle"),
  getDeviceAndHostTimer: call(142, "handle", "timesOut"),
  getHostTimer: call(143, "handle", "timeOut"),
  unloadPlatformCompiler: call(102, "handle"),
  unloadCompiler: call(32),

  createContext: create(5, "properties", "handles", "contextNotify"),
  createContextFromType: create(6, "properties", "size", "contextNotify"),
  retainContext: call(7, "handle"),
  releaseContext: call(8, "handle"),
  getContextInfo: call(9, "handle", "infoOut"),
  setContextDestructorCallback: call(150, "handle", "destructor"),

  createCommandQueue: create(10, "handle", "handle", "size"),
  createCommandQueueWithProperties: create(125, "handle", "handle", "properties"),
  retainCommandQueue: call(11, "handle"),
  releaseCommandQueue: call(12, "handle"),
  getCommandQueueInfo: call(13, "handle", "infoOut"),
  setCommandQueueProperty: call(14, "handle", "size", "bool", "flagsOut"),
  setDefaultDeviceCommandQueue: call(145, "handle", "handle", "handle"),
  flush: call(48, "handle"),
  finish: call(49, "handle"),

  createBuffer: create(15, "handle", "size", "size", "host"),
  createBufferWithProperties: create(148, "handle", "properties", "size", "size", "host"),
  createSubBuffer: create(84, "handle", "size", "uint", "pair"),
  createImage: create(98, "handle", "size", "format", "description", "host"),
  createImageWithProperties: create(149, "handle", "properties", "size", "format", "description", "host"),
  createImage2D: create(16, "handle", "size", "format", "size", "size", "size", "host"),
  createImage3D: create(17, "handle", "size", "format", "size", "size", "size", "size", "size", "host"),
  createPipe: create(126, "handle", "size", "uint", "uint", "properties"),
  retainMemObject: call(18, "handle"),
  releaseMemObject: call(19, "handle"),
  getSupportedImageFormats: call(20, "handle", "size", "uint", "formatsOut"),
  getMemObjectInfo: call(21, "handle", "infoOut"),
  getImageInfo: call(22, "handle", "infoOut"),
  getPipeInfo: call(127, "handle", "infoOut"),
  setMemObjectDestructorCallback: call(85, "handle", "destructor"),
  svmAlloc: row(128, "address", "handle", "size", "size", "uint"),
  svmFree: row(129, "nothing", "handle", "address"),
  createSampler: create(23, "handle", "bool", "uint", "uint"),
  createSamplerWithProperties: create(135, "handle", "properties"),
  retainSampler: call(24, "handle"),
  releaseSampler: call(25, "handle"),
  getSamplerInfo: call(26, "handle", "infoOut"),

  createProgramWithSource: create(27, "handle", "sources"),
  createProgramWithBinary: create(28, "handle", "handles", "binaries"),
  createProgramWithBuiltInKernels: create(99, "handle", "handles", "string"),
  createProgramWithIL: create(140, "handle", "il"),
  retainProgram: call(29, "handle"),
  releaseProgram: call(30, "handle"),
  buildProgram: call(31, "handle", "handles", "options", "buildNotify"),
  compileProgram: call(100, "handle", "handles", "options", "handles", "names", "buildNotify"),
  linkProgram: create(101, "handle", "handles", "options", "handles", "buildNotify"),
  setProgramReleaseCallback: call(146, "handle", "destructor"),
  setProgramSpecializationConstant: call(147, "handle", "uint", "value"),
  getProgramInfo: call(34, "handle", "programInfoOut"),
  getProgramBuildInfo: call(35, "handle", "handle", "infoOut"),

  createKernel: create(36, "handle", "string"),
  createKernelsInProgram: call(37, "handle", "handlesOut"),
  cloneKernel: create(139, "handle"),
  retainKernel: call(38, "handle"),
  releaseKernel: call(39, "handle"),
  setKernelArg: call(40, "handle", "uint", "value"),
  setKernelArgSVMPointer: call(136, "handle", "uint", "address"),
  setKernelExecInfo: call(137, "handle", "uint", "value"),
  getKernelInfo: call(41, "handle", "infoOut"),
  getKernelArgInfo: call(103, "handle", "uint", "infoOut"),
  getKernelWorkGroupInfo: call(42, "handle", "handle", "infoOut"),
  getKernelSubGroupInfo: call(144, "handle", "handle", "uint", "input", "answerOut"),

  waitForEvents: call(43, "handles"),
  getEventInfo: call(44, "handle", "infoOut"),
  getEventProfilingInfo: call(47, "handle", "infoOut"),
  createUserEvent: create(86, "handle"),
  setUserEventStatus: call(87, "handle", "int"),
  setEventCallback: call(83, "handle", "int", "eventCallback"),
  retainEvent: call(45, "handle"),
  releaseEvent: call(46, "handle"),

  enqueueReadBuffer: command(50, "handle", "blocking", "size", "size", "host"),
  enqueueWriteBuffer: command(51, "handle", "blocking", "size", "size", "host"),
  enqueueReadBufferRect: command(88, "handle", "blocking", "triple", "triple", "triple", "size", "size", "size", "size", "host"),
  enqueueWriteBufferRect: command(89, "handle", "blocking", "triple", "triple", "triple", "size", "size", "size", "size", "host"),
  enqueueFillBuffer: command(104, "handle", "pattern", "size", "size"),
  enqueueCopyBuffer: command(52, "handle", "handle", "size", "size", "size"),
  enqueueCopyBufferRect: command(90, "handle", "handle", "triple", "triple", "triple", "size", "size", "size", "size"),
  enqueueReadImage: command(53, "handle", "blocking", "triple", "triple", "size", "size", "host"),
  enqueueWriteImage: command(54, "handle", "blocking", "triple", "triple", "size", "size", "host"),
  enqueueFillImage: command(105, "handle", "color", "triple", "triple"),
  enqueueCopyImage: command(55, "handle", "handle", "triple", "triple", "triple"),
  enqueueCopyImageToBuffer: command(56, "handle", "handle", "triple", "triple", "size"),
  enqueueCopyBufferToImage: command(57, "handle", "handle", "size", "triple", "triple"),
  enqueueMapBuffer: map(58, "handle", "blocking", "size", "size", "size"),
  enqueueMapImage: map(59, "handle", "blocking", "size", "triple", "triple", "pitchesOut"),
  enqueueUnmapMemObject: command(60, "handle", "host"),
  enqueueMigrateMemObjects: command(106, "handles", "size"),
  enqueueNDRangeKernel: command(61, "handle", "dimensions", "range", "range", "range"),
  enqueueTask: command(62, "handle"),
  enqueueNativeKernel: command(63, "nativeKernel"),
  enqueueMarkerWithWaitList: command(107),
  enqueueBarrierWithWaitList: command(108),
  enqueueMarker: call(64, "handle", "eventOut"),
  enqueueWaitForEvents: call(65, "handle", "handles"),
  enqueueBarrier: call(66, "handle"),
  enqueueSVMFree: command(130, "addresses", "svmFree"),
  enqueueSVMMemcpy: command(131, "blocking", "address", "address", "size"),
  enqueueSVMMemFill: command(132, "address", "pattern", "size"),
  enqueueSVMMap: command(133, "blocking", "size", "address", "size"),
  enqueueSVMUnmap: command(134, "address"),
  enqueueSVMMigrateMem: command(141, "addresses", "sizes", "size"),
};

type ArgumentsOf<Kinds> = Kinds extends [infer First extends Kind, ...infer Rest]
  ? [...KindArguments[First], ...ArgumentsOf<Rest>]
  : [];

/** A row whose kinds do not give its method's parameters has no valid type here. */
type CheckedRows = {
  [Name in EntryName]: ArgumentsOf<(typeof rows)[Name]["kinds"]> extends Parameters<
    EntryPoints[Name]
  >
    ? Row
    : never;
};

export const API_TABLE: Record<EntryName, Row> = rows satisfies CheckedRows;

export const ENTRY_NAMES = Object.keys(rows) as EntryName[];

export function cName(name: EntryName): string {
  return `cl${name.replace(/^(svm|.)/, (start) => start.toUpperCase())}`;
}

export function hasStatusParameter({ returns }: Row): boolean {
  return returns === "object" || returns === "mapping";
}

/** The C function's parameters, without the one for its status. */
export function cParameters({ kinds }: Row): CType[] {
  return kinds.flatMap((kind) => C_PARAMETERS[kind]);
}
