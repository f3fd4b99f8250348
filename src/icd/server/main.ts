/** The process behind the installable driver. Only the shim starts it, by way of `start.ts`. */
import { closeSync, writeSync } from "node:fs";
import { translateSpirv } from "../../compiler/spirv/read.js";
import { Heap } from "../../devices/heap.js";
import { prepareProcessChecks } from "../../driver/weft/check-log.js";
import { provideIlReader } from "../../runtime/program/il-reader.js";
import {
  CONTROL_BYTES,
  MEMORY_DESCRIPTOR,
  PROTOCOL_VERSION,
  SOCKET_DESCRIPTOR,
} from "../protocol.js";
import { usableMemoryBytes } from "./buffer-allocator.js";
import { Server } from "./server.js";
import { dieWithHost, discardPages, mapShared, receive, report } from "./system.js";

/** The most that a free block of the heap may hold on to. */
const KEPT_SHARE_OF_MEMORY = 1 / 8;

/** Takes the first of the host's proposals whose address is free in this process too. */
function acceptHost(): Server {
  const proposal = new BigUint64Array(5);
  for (;;) {
    receive(new Uint8Array(proposal.buffer), true);
    const [version, heapAddress, heapBytes, handleBase, usedHandles] = Array.from(proposal, Number);
    if (version !== PROTOCOL_VERSION) {
      report(
        "the package has changed since the driver was installed. Run 'weftcl icd install' again.",
      );
      process.exit(1);
    }
    const isFree = mapShared(CONTROL_BYTES, heapBytes, heapAddress) !== undefined;
    const server =
      isFree &&
      new Server(
        new Heap(heapAddress, heapBytes, discardPages, usableMemoryBytes() * KEPT_SHARE_OF_MEMORY),
        handleBase,
        usedHandles,
      );
    writeSync(SOCKET_DESCRIPTOR, Uint8Array.of(Number(isFree)));
    if (server) return server;
  }
}

dieWithHost();
provideIlReader(translateSpirv);
const server = acceptHost();
closeSync(MEMORY_DESCRIPTOR);
prepareProcessChecks().then(() => server.run());
