/**
 * Runs before a peer's process has any of libuv's threads, and has koffi allocate the stack on which
 * it makes asynchronous calls. Intel's runtime counts on the thread that waits to work too, and TBB
 * lets a thread take work only while its stack pointer is above the middle of its own stack. Linux
 * maps memory from the top down, so a stack made later would always be below that.
 */
import { koffi } from "../src/devices/ffi.js";

koffi()
  .load(null)
  .func("int getpid()")
  .async(() => {});
