/**
 * The machine's own OpenCL drivers as a `Driver`. Most methods are the table's bindings as they
 * are. Those replaced here add what C leaves to its caller: waiting without blocking, keeping
 * arrays alive, and knowing how long a mapping is.
 */
import { koffi } from "../../devices/ffi.js";
import type { Handle, List, Mapping } from "../../runtime/api-types.js";
import {
  CL_BUILD_PROGRAM_FAILURE,
  CL_COMPILE_PROGRAM_FAILURE,
  CL_COMPLETE,
  CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
  CL_IMAGE_ELEMENT_SIZE,
  CL_INVALID_OPERATION,
  CL_INVALID_VALUE,
  CL_MEM_OBJECT_IMAGE1D_ARRAY,
  CL_MEM_TYPE,
  CL_PLATFORM_NOT_FOUND_KHR,
  CL_SUBMITTED,
} from "../../runtime/constants.js";
import { ClError, LinkError } from "../../runtime/error.js";
import type { Driver, EntryPoints } from "../driver.js";
import { API_TABLE, ENTRY_NAMES, type EntryName } from "../table.js";
import { bindEntryPoints, declare, loadOpenCl } from "./bind.js";
import { isBlockingSafe } from "./callbacks.js";
import { EventWatcher, infoNumber } from "./event-watcher.js";
import { Lifetimes } from "./lifetimes.js";

type Methods = Record<EntryName, (...args: unknown[]) => unknown>;

/** A typed array of Node 20 cannot be longer, so a larger mapping stays an address. */
const MAX_VIEW_BYTES = 2 ** 32 - 1;

function withExtent(mapping: Mapping, byteLength: number): Mapping {
  const { address } = mapping.memory as { address: bigint };
  const memory =
    byteLength > MAX_VIEW_BYTES
      ? { address, byteLength }
      : new Uint8Array(koffi().view(address, byteLength));
  return { ...mapping, memory };
}

function mapCalls(api: EntryPoints): Partial<EntryPoints> {
  return {
    enqueueMapBuffer: (queue, buffer, flags, offset, size, ...rest) =>
      withExtent(api.enqueueMapBuffer(queue, buffer, flags, offset, size, ...rest), size),
    enqueueMapImage: (queue, image, flags, origin, region, ...rest) => {
      const mapping = api.enqueueMapImage(queue, image, flags, origin, region, ...rest);
      const [width, height, depth] = region ?? [];
      const isRowArray =
        infoNumber(api.getMemObjectInfo(image, CL_MEM_TYPE)) === CL_MEM_OBJECT_IMAGE1D_ARRAY;
      const rowPitch = isRowArray ? mapping.slicePitch : mapping.rowPitch;
      const rowBytes = width * infoNumber(api.getImageInfo(image, CL_IMAGE_ELEMENT_SIZE));
      return withExtent(
        mapping,
        (depth - 1) * mapping.slicePitch + (height - 1) * rowPitch + rowBytes,
      );
    },
  };
}

/** A build that ran is notified, whether or not it succeeded. */
function buildCalls(api: EntryPoints): Partial<EntryPoints> {
  const notifying = (
    program: Handle,
    notify: ((program: Handle) => void) | undefined | null,
    build: () => void,
  ): void => {
    try {
      build();
    } catch (error) {
      const code = error instanceof ClError && error.code;
      if (code === CL_BUILD_PROGRAM_FAILURE || code === CL_COMPILE_PROGRAM_FAILURE)
        notify?.(program);
      throw error;
    }
    notify?.(program);
  };
  return {
    buildProgram: (...args) => notifying(args[0], args[3], () => api.buildProgram(...args)),
    compileProgram: (...args) => notifying(args[0], args[5], () => api.compileProgram(...args)),
    linkProgram: (context, devices, options, programs, notify) => {
      try {
        const program = api.linkProgram(context, devices, options, programs, notify);
        notify?.(program);
        return program;
      } catch (error) {
        if (error instanceof LinkError) notify?.(error.program);
        throw error;
      }
    },
  };
}

function eventCalls(
  api: EntryPoints,
  watcher: EventWatcher,
  lifetimes: Lifetimes,
): Partial<EntryPoints> {
  const blocking = (wait: () => void): void => {
    if (!isBlockingSafe()) {
      throw new ClError(
        CL_INVALID_OPERATION,
        "a native kernel needs this thread to run on: await its event instead of blocking",
      );
    }
    wait();
    lifetimes.dropEndedTransfers();
  };
  return {
    waitForEvents: (events) => blocking(() => api.waitForEvents(events)),
    finish: (queue) => blocking(() => api.finish(queue)),
    createUserEvent: (context) => {
      const event = api.createUserEvent(context);
      watcher.unsetUserEvents.add(event);
      return event;
    },
    setUserEventStatus: (event, status) => {
      api.setUserEventStatus(event, status);
      watcher.unsetUserEvents.delete(event);
    },
    setEventCallback: (event, status, callback) => {
      if (callback && status >= CL_COMPLETE && status <= CL_SUBMITTED)
        watcher.watch(event, status, callback);
      else api.setEventCallback(event, status, null);
    },
  };
}

/** The calls that make memory objects and queues, or lend an array to a command. */
function trackedCalls(api: EntryPoints, lifetimes: Lifetimes): Partial<EntryPoints> {
  const bound = api as unknown as Methods;
  const calls: Partial<Methods> = {};
  for (const name of ENTRY_NAMES) {
    const { kinds, returns } = API_TABLE[name];
    if (name === "createSubBuffer" || (returns === "object" && kinds.includes("host"))) {
      calls[name] = (...args) => {
        const mem = bound[name](...args) as Handle;
        lifetimes.addMem(mem, args.at(-1));
        return mem;
      };
    } else if (name.startsWith("createCommandQueue")) {
      calls[name] = (...args) => {
        const queue = bound[name](...args) as Handle;
        lifetimes.retainQueue(queue);
        return queue;
      };
    } else if (kinds.includes("blocking") && kinds.includes("host")) {
      calls[name] = (...args) => {
        const [host, , wantEvent] = args.slice(-3);
        if (!(host instanceof Uint8Array)) return bound[name](...args);
        const event = bound[name](...args.slice(0, -1), true) as Handle;
        if (wantEvent) api.retainEvent(event);
        lifetimes.keepUntilEnded(event, host);
        return wantEvent ? event : 0;
      };
    }
  }
  return calls as Partial<EntryPoints>;
}

function referenceCalls(api: EntryPoints, lifetimes: Lifetimes): Partial<EntryPoints> {
  return {
    retainMemObject: (mem) => {
      api.retainMemObject(mem);
      lifetimes.retainMem(mem);
    },
    releaseMemObject: (mem) => {
      api.releaseMemObject(mem);
      lifetimes.releaseMem(mem);
    },
    setMemObjectDestructorCallback: (mem, callback) => lifetimes.addDestructor(mem, callback),
    retainCommandQueue: (queue) => {
      api.retainCommandQueue(queue);
      lifetimes.retainQueue(queue);
    },
    releaseCommandQueue: (queue) => {
      lifetimes.releaseQueue(queue);
      api.releaseCommandQueue(queue);
    },
  };
}

async function waitForEventsAsync(watcher: EventWatcher, events: List<Handle>): Promise<void> {
  if (!events?.length) throw new ClError(CL_INVALID_VALUE, "there are no events to wait for");
  const statuses = await Promise.all(events.map((event) => watcher.ended(event)));
  const failure = statuses.find((status) => status < 0);
  if (failure !== undefined) {
    throw new ClError(
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
      `an event ended with the status ${failure}`,
    );
  }
}

/** A machine with no loader, or with no driver behind it, has no platforms. */
export function openInstalledDriver(): Driver {
  const library = loadOpenCl();
  const api = bindEntryPoints(library);
  let wait: ReturnType<typeof declare> | undefined;
  const waitedFor = new BigUint64Array(1);
  const watcher = new EventWatcher(api, (event, done) => {
    wait ??= declare(library, "waitForEvents");
    waitedFor[0] = BigInt(event);
    wait.async(1, koffi().address(waitedFor), done);
  });
  const lifetimes = new Lifetimes(api, watcher);
  return {
    ...api,
    ...mapCalls(api),
    ...buildCalls(api),
    ...eventCalls(api, watcher, lifetimes),
    ...trackedCalls(api, lifetimes),
    ...referenceCalls(api, lifetimes),
    waitForEventsAsync: (events) => waitForEventsAsync(watcher, events),
    getPlatformIDs: (room) => {
      try {
        return library ? api.getPlatformIDs(room) : [];
      } catch (error) {
        if (error instanceof ClError && error.code === CL_PLATFORM_NOT_FOUND_KHR) return [];
        throw error;
      }
    },
  };
}
