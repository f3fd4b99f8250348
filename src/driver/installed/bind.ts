/** Makes a `Driver` method from each row of the API table and the loader's function of that name. */
import type { LibraryHandle } from "koffi";
import { koffi } from "../../devices/ffi.js";
import type { Handle, ImageFormat, Mapping, Room } from "../../runtime/api-types.js";
import {
  CL_INVALID_OPERATION,
  CL_INVALID_VALUE,
  CL_LINK_PROGRAM_FAILURE,
  CL_PROGRAM_BINARIES,
  CL_PROGRAM_BINARY_SIZES,
  CL_SUCCESS,
} from "../../runtime/constants.js";
import { ClError, LinkError } from "../../runtime/error.js";
import type { EntryPoints } from "../driver.js";
import type { CType, Kind } from "../parameters.js";
import {
  API_TABLE,
  cName,
  cParameters,
  ENTRY_NAMES,
  type EntryName,
  hasStatusParameter,
  type Returns,
} from "../table.js";
import { ARGUMENT_COUNTS, ENCODERS, Frame, type QueryKind } from "./encode.js";

type CFunction = ReturnType<LibraryHandle["func"]>;

const KOFFI_TYPES: Record<CType, string> = { uint: "uint32", word: "uint64", pointer: "void *" };

const KOFFI_RESULTS: Record<Returns, string> = {
  status: "int32",
  object: "uint64",
  mapping: "uint64",
  address: "uint64",
  nothing: "void",
};

export function declare(library: LibraryHandle | undefined, name: EntryName): CFunction {
  if (!library) throw new ClError(CL_INVALID_OPERATION, "no OpenCL loader is installed");
  const row = API_TABLE[name];
  const parameters = cParameters(row).map((type) => KOFFI_TYPES[type]);
  if (hasStatusParameter(row)) parameters.push("void *");
  try {
    return library.func(cName(name), KOFFI_RESULTS[row.returns], parameters);
  } catch {
    throw new ClError(CL_INVALID_OPERATION, `the installed OpenCL library has no ${cName(name)}`);
  }
}

function refusal(name: EntryName, status: number): ClError {
  return new ClError(status, `the installed driver failed ${cName(name)}`);
}

/** Calls the C function with these last arguments, and throws unless it succeeds. */
type Ask = (...last: unknown[]) => void;

function askBytes(ask: Ask, capacity: number | undefined): Uint8Array {
  const size = new BigUint64Array(1);
  ask(0, null, size);
  const answer = new Uint8Array(Number(size[0]));
  if (answer.length > 0) ask(Math.min(answer.length, capacity ?? answer.length), answer, null);
  return answer;
}

function askInfo(ask: Ask, name: number, capacity?: number): Uint8Array {
  return askBytes((...last) => ask(name, ...last), capacity);
}

function askBinaries(ask: Ask, capacity: number | undefined): Uint8Array {
  const sizes = new BigUint64Array(askInfo(ask, CL_PROGRAM_BINARY_SIZES).buffer);
  if (capacity !== undefined && capacity < sizes.byteLength) {
    throw new ClError(CL_INVALID_VALUE, `there is no room for ${sizes.length} binaries`);
  }
  const binaries = Array.from(sizes, (size) => new Uint8Array(Number(size)));
  ask(CL_PROGRAM_BINARIES, sizes.byteLength, new Frame().addresses(binaries), null);
  return new Uint8Array(Buffer.concat(binaries));
}

/** Handles and image formats both take 8 bytes. */
function askList(ask: Ask, room: Room | undefined): BigUint64Array {
  const count = new Uint32Array(1);
  ask(0, null, room?.capacity === null && !room.wantsCount ? null : count);
  const capacity = room ? room.capacity : count[0];
  const entries = new BigUint64Array(Math.max(count[0], capacity ?? 0, 1));
  if (capacity !== null && (room || capacity > 0)) ask(capacity, entries, null);
  return entries.subarray(0, count[0]);
}

const QUERIES: Record<QueryKind, (ask: Ask, ...args: never[]) => unknown> = {
  infoOut: askInfo,
  programInfoOut: (ask, name: number, capacity?: number): Uint8Array =>
    name === CL_PROGRAM_BINARIES ? askBinaries(ask, capacity) : askInfo(ask, name, capacity),
  strictInfoOut: askInfo,
  answerOut: askBytes,
  handlesOut: (ask, room?: Room): Handle[] => Array.from(askList(ask, room), Number),
  formatsOut: (ask, room?: Room): ImageFormat[] =>
    Array.from(askList(ask, room), (both) => ({
      channelOrder: Number(both & 0xffffffffn),
      channelType: Number(both >> 32n),
    })),
};

const isQuery = (kind: Kind): kind is QueryKind => kind in QUERIES;

/** What a function that returns a status gave through its last parameter. */
function outputOf(kind: Kind | undefined, frame: Frame): unknown {
  if (kind === "eventOut" || kind === "flagsOut") return Number(frame.outputs[0]);
  if (kind === "rangeOut") return Array.from(frame.outputs, Number).filter((size) => size > 0);
  if (kind === "glObjectOut") return Array.from(frame.outputs.subarray(0, 2), Number);
  if (kind === "timeOut") return [frame.outputs[0]];
  if (kind === "timesOut") return [frame.outputs[0], frame.outputs[1]];
  return undefined;
}

/** The extent is not C's to give, so `index.ts` works it out. */
function mappingOf(address: number, frame: Frame): Mapping {
  const [event, rowPitch, slicePitch] = Array.from(frame.outputs, Number);
  return { memory: { address: BigInt(address), byteLength: 0 }, rowPitch, slicePitch, event };
}

function invoke(name: EntryName, native: CFunction, frame: Frame, args: unknown[]): unknown {
  const { kinds, returns } = API_TABLE[name];
  const cArguments: unknown[] = [];
  const ask: Ask = (...last) => {
    const status = native(...cArguments, ...last);
    if (status !== CL_SUCCESS) throw refusal(name, status);
  };
  for (const kind of kinds) {
    if (isQuery(kind)) return QUERIES[kind](ask, ...(args as never[]));
    const encode = ENCODERS[kind] as (frame: Frame, ...args: unknown[]) => unknown[];
    cArguments.push(...encode(frame, ...args.splice(0, ARGUMENT_COUNTS[kind] ?? 1)));
  }
  if (returns === "nothing") return native(...cArguments);
  if (returns === "address") return BigInt(native(...cArguments));
  if (returns === "status") {
    ask();
    return outputOf(kinds.at(-1), frame);
  }
  const status = new Int32Array(1);
  const result = Number(native(...cArguments, status));
  if (status[0] === CL_LINK_PROGRAM_FAILURE && result !== 0) {
    throw new LinkError("the installed driver could not link the program", result);
  }
  if (status[0] !== CL_SUCCESS) throw refusal(name, status[0]);
  return returns === "mapping" ? mappingOf(result, frame) : result;
}

function bind(
  library: LibraryHandle | undefined,
  name: EntryName,
): (...args: unknown[]) => unknown {
  let native: CFunction | undefined;
  return (...args) => {
    native ??= declare(library, name);
    const frame = new Frame();
    try {
      return invoke(name, native, frame, args);
    } catch (error) {
      for (const undo of frame.onRefusal) undo();
      throw error;
    }
  };
}

/** The ICD loader, or Apple's framework, if the machine has it. */
export function loadOpenCl(): LibraryHandle | undefined {
  const paths: Partial<Record<NodeJS.Platform, string>> = {
    darwin: "/System/Library/Frameworks/OpenCL.framework/OpenCL",
    win32: "OpenCL.dll",
  };
  try {
    return koffi().load(paths[process.platform] ?? "libOpenCL.so.1");
  } catch {
    return undefined;
  }
}

/** Each function is looked up at its first call, so an older library lacks only what it lacks. */
export function bindEntryPoints(library: LibraryHandle | undefined): EntryPoints {
  const methods = ENTRY_NAMES.map((name) => [name, bind(library, name)]);
  return Object.fromEntries(methods) as EntryPoints;
}
