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
  getPlatformInfo: call(1, "handle", "infoOut"),
  getDeviceIDs: call(2, "handle", "size", "handlesOut"),
  getDeviceInfo: call(3, "handle", "infoOut"),
  createSubDevices: call(93, "handle", "partition", "handlesOut"),
  retainDevice: call(94, "handle"),
  releaseDevice: call(95, "handle"),
  createSubDevicesEXT: call(89, "handle", "partition", "handlesOut"),
  retainDeviceEXT: call(90, "handle"),
  releaseDeviceEXT: call(91, "handle"),
  getDeviceAndHostTimer: call(140, "handle", "timesOut"),
  getHostTimer: call(141, "handle", "timeOut"),
  unloadPlatformCompiler: call(100, "handle"),
  unloadCompiler: call(31),

  createContext: create(4, "properties", "handles", "contextNotify"),
  createContextFromType: create(5, "properties", "size", "contextNotify"),
  retainContext: call(6, "handle"),
  releaseContext: call(7, "handle"),
  getContextInfo: call(8, "handle", "infoOut"),
  setContextDestructorCallback: call(148, "handle", "destructor"),

  createCommandQueue: create(9, "handle", "handle", "size"),
  createCommandQueueWithProperties: create(123, "handle", "handle", "properties"),
  retainCommandQueue: call(10, "handle"),
  releaseCommandQueue: call(11, "handle"),
  getCommandQueueInfo: call(12, "handle", "infoOut"),
  setCommandQueueProperty: call(13, "handle", "size", "bool", "flagsOut"),
  setDefaultDeviceCommandQueue: call(143, "handle", "handle", "handle"),
  flush: call(46, "handle"),
  finish: call(47, "handle"),

  createBuffer: create(14, "handle", "size", "size", "host"),
  createBufferWithProperties: create(146, "handle", "properties", "size", "size", "host"),
  createSubBuffer: create(82, "handle", "size", "uint", "pair"),
  createImage: create(96, "handle", "size", "format", "description", "host"),
  createImageWithProperties: create(147, "handle", "properties", "size", "format", "description", "host"),
  createImage2D: create(15, "handle", "size", "format", "size", "size", "size", "host"),
  createImage3D: create(16, "handle", "size", "format", "size", "size", "size", "size", "size", "host"),
  createPipe: create(124, "handle", "size", "uint", "uint", "properties"),
  retainMemObject: call(17, "handle"),
  releaseMemObject: call(18, "handle"),
  getSupportedImageFormats: call(19, "handle", "size", "uint", "formatsOut"),
  getMemObjectInfo: call(20, "handle", "infoOut"),
  getImageInfo: call(21, "handle", "infoOut"),
  getPipeInfo: call(125, "handle", "infoOut"),
  setMemObjectDestructorCallback: call(83, "handle", "destructor"),
  svmAlloc: row(126, "address", "handle", "size", "size", "uint"),
  svmFree: row(127, "nothing", "handle", "address"),
  createSampler: create(22, "handle", "bool", "uint", "uint"),
  createSamplerWithProperties: create(133, "handle", "properties"),
  retainSampler: call(23, "handle"),
  releaseSampler: call(24, "handle"),
  getSamplerInfo: call(25, "handle", "infoOut"),

  createProgramWithSource: create(26, "handle", "sources"),
  createProgramWithBinary: create(27, "handle", "handles", "binaries"),
  createProgramWithBuiltInKernels: create(97, "handle", "handles", "string"),
  createProgramWithIL: create(138, "handle", "il"),
  retainProgram: call(28, "handle"),
  releaseProgram: call(29, "handle"),
  buildProgram: call(30, "handle", "handles", "options", "buildNotify"),
  compileProgram: call(98, "handle", "handles", "options", "handles", "names", "buildNotify"),
  linkProgram: create(99, "handle", "handles", "options", "handles", "buildNotify"),
  setProgramReleaseCallback: call(144, "handle", "destructor"),
  setProgramSpecializationConstant: call(145, "handle", "uint", "value"),
  getProgramInfo: call(32, "handle", "programInfoOut"),
  getProgramBuildInfo: call(33, "handle", "handle", "infoOut"),

  createKernel: create(34, "handle", "string"),
  createKernelsInProgram: call(35, "handle", "handlesOut"),
  cloneKernel: create(137, "handle"),
  retainKernel: call(36, "handle"),
  releaseKernel: call(37, "handle"),
  setKernelArg: call(38, "handle", "uint", "value"),
  setKernelArgSVMPointer: call(134, "handle", "uint", "address"),
  setKernelExecInfo: call(135, "handle", "uint", "value"),
  getKernelInfo: call(39, "handle", "infoOut"),
  getKernelArgInfo: call(101, "handle", "uint", "infoOut"),
  getKernelWorkGroupInfo: call(40, "handle", "handle", "infoOut"),
  getKernelSubGroupInfo: call(142, "handle", "handle", "uint", "input", "answerOut"),
  // In the slot of OpenCL 3.1's function without the suffix.
  getKernelSuggestedLocalWorkSizeKHR: call(149, "handle", "handle", "dimensions", "range", "range", "rangeOut"),

  waitForEvents: call(41, "handles"),
  getEventInfo: call(42, "handle", "infoOut"),
  getEventProfilingInfo: call(45, "handle", "infoOut"),
  createUserEvent: create(84, "handle"),
  setUserEventStatus: call(85, "handle", "int"),
  setEventCallback: call(81, "handle", "int", "eventCallback"),
  retainEvent: call(43, "handle"),
  releaseEvent: call(44, "handle"),

  enqueueReadBuffer: command(48, "handle", "blocking", "size", "size", "host"),
  enqueueWriteBuffer: command(49, "handle", "blocking", "size", "size", "host"),
  enqueueReadBufferRect: command(86, "handle", "blocking", "triple", "triple", "triple", "size", "size", "size", "size", "host"),
  enqueueWriteBufferRect: command(87, "handle", "blocking", "triple", "triple", "triple", "size", "size", "size", "size", "host"),
  enqueueFillBuffer: command(102, "handle", "pattern", "size", "size"),
  enqueueCopyBuffer: command(50, "handle", "handle", "size", "size", "size"),
  enqueueCopyBufferRect: command(88, "handle", "handle", "triple", "triple", "triple", "size", "size", "size", "size"),
  enqueueReadImage: command(51, "handle", "blocking", "triple", "triple", "size", "size", "host"),
  enqueueWriteImage: command(52, "handle", "blocking", "triple", "triple", "size", "size", "host"),
  enqueueFillImage: command(103, "handle", "color", "triple", "triple"),
  enqueueCopyImage: command(53, "handle", "handle", "triple", "triple", "triple"),
  enqueueCopyImageToBuffer: command(54, "handle", "handle", "triple", "triple", "size"),
  enqueueCopyBufferToImage: command(55, "handle", "handle", "size", "triple", "triple"),
  enqueueMapBuffer: map(56, "handle", "blocking", "size", "size", "size"),
  enqueueMapImage: map(57, "handle", "blocking", "size", "triple", "triple", "pitchesOut"),
  enqueueUnmapMemObject: command(58, "handle", "host"),
  enqueueMigrateMemObjects: command(104, "handles", "size"),
  enqueueNDRangeKernel: command(59, "handle", "dimensions", "range", "range", "range"),
  enqueueTask: command(60, "handle"),
  enqueueNativeKernel: command(61, "nativeKernel"),
  enqueueMarkerWithWaitList: command(105),
  enqueueBarrierWithWaitList: command(106),
  enqueueMarker: call(62, "handle", "eventOut"),
  enqueueWaitForEvents: call(63, "handle", "handles"),
  enqueueBarrier: call(64, "handle"),
  enqueueSVMFree: command(128, "addresses", "svmFree"),
  enqueueSVMMemcpy: command(129, "blocking", "address", "address", "size"),
  enqueueSVMMemFill: command(130, "address", "pattern", "size"),
  enqueueSVMMap: command(131, "blocking", "size", "address", "size"),
  enqueueSVMUnmap: command(132, "address"),
  enqueueSVMMigrateMem: command(139, "addresses", "sizes", "size"),

  getGLContextInfoKHR: call(74, "properties", "infoOut"),
  createFromGLBuffer: create(66, "handle", "size", "uint"),
  createFromGLRenderbuffer: create(69, "handle", "size", "uint"),
  createFromGLTexture: create(108, "handle", "size", "uint", "int", "uint"),
  createFromGLTexture2D: create(67, "handle", "size", "uint", "int", "uint"),
  createFromGLTexture3D: create(68, "handle", "size", "uint", "int", "uint"),
  getGLObjectInfo: call(70, "handle", "glObjectOut"),
  getGLTextureInfo: call(71, "handle", "strictInfoOut"),
  enqueueAcquireGLObjects: command(72, "handles"),
  enqueueReleaseGLObjects: command(73, "handles"),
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
