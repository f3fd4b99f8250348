/** The few system calls that the server needs and Node lacks. The numbers are Linux's. */
import { writeSync } from "node:fs";
import { koffi } from "../../devices/ffi.js";
import { HUGE_PAGE_BYTES, MEMORY_DESCRIPTOR, PAGE_BYTES, SOCKET_DESCRIPTOR } from "../protocol.js";

const libc = koffi().load(null);
const mmap = libc.func("int64_t mmap(uint64_t, size_t, int, int, int, int64_t)");
const munmap = libc.func("int munmap(uint64_t, size_t)");
const madvise = libc.func("int madvise(uint64_t, size_t, int)");
const memcpy = libc.func("void memcpy(uint64_t, const void *, size_t)");
const recv = libc.func("int64_t recv(int, void *, size_t, int)");
const ppoll = libc.func("int ppoll(void *, uint64_t, void *, void *)");
const prctl = libc.func("int prctl(int, uint64_t, uint64_t, uint64_t, uint64_t)");
const getAffinity = libc.func("int sched_getaffinity(int, size_t, void *)");
const setAffinity = libc.func("int sched_setaffinity(int, size_t, const void *)");
const syscall = libc.func("int64_t syscall(int64_t, uint64_t, int64_t, int64_t)");

export const currentCpu: () => number = libc.func("int sched_getcpu()");

const PROT_READ_WRITE = 3;
const MAP_SHARED = 1;
const MAP_FIXED_NOREPLACE = 0x100000;
const MADV_REMOVE = 9;
const MADV_DONTDUMP = 16;
const MADV_POPULATE_WRITE = 23;
const MADV_COLLAPSE = 25;
const MSG_DONTWAIT = 0x40;
const POLLIN = 1;
const PR_SET_PDEATHSIG = 1;
const SIGKILL = 9;
const SYS_FUTEX = process.arch === "x64" ? 202 : 98;
const FUTEX_WAKE = 1;

/** Maps part of the inherited memory file, at `address` or else anywhere. Gives where, if it can. */
export function mapShared(offset: number, byteLength: number, address = 0): number | undefined {
  const flags = MAP_SHARED | (address === 0 ? 0 : MAP_FIXED_NOREPLACE);
  const start = Number(
    mmap(address, byteLength, PROT_READ_WRITE, flags, MEMORY_DESCRIPTOR, offset),
  );
  if (start === -1) return undefined;
  if (address !== 0 && start !== address) {
    // Before Linux 4.17 the address is only a hint.
    munmap(start, byteLength);
    return undefined;
  }
  madvise(start, byteLength, MADV_DONTDUMP);
  return start;
}

/** Gives the system back the whole pages in a range of shared memory. */
export function discardPages(address: number, byteLength: number): void {
  const start = Math.ceil(address / PAGE_BYTES) * PAGE_BYTES;
  const end = Math.floor((address + byteLength) / PAGE_BYTES) * PAGE_BYTES;
  if (end > start) madvise(start, end - start, MADV_REMOVE);
}

/**
 * Backs the whole huge pages in a range at once, where Linux can (since 6.1, and with memory to
 * spare). Otherwise both processes fault on every small page: 130 ms against 20 ms for 64 MiB.
 */
export function useHugePages(address: number, byteLength: number): void {
  const end = address + byteLength - HUGE_PAGE_BYTES;
  let page = Math.ceil(address / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
  for (; page <= end; page += HUGE_PAGE_BYTES) {
    // A range with no page at all is not collapsed.
    madvise(page, 1, MADV_POPULATE_WRITE);
    if (madvise(page, HUGE_PAGE_BYTES, MADV_COLLAPSE) !== 0) return;
  }
}

export function copyTo(address: bigint, bytes: Uint8Array): void {
  memcpy(address, bytes, bytes.length);
}

export function wakeThread(futexAddress: number): void {
  syscall(SYS_FUTEX, futexAddress, FUTEX_WAKE, 1);
}

/** A bit for each of the most CPUs that Linux supports. */
const CPU_SET_BYTES = 1024;

/** Moves this thread to another of the CPUs that it may use, if there is one, and binds it to none. */
export function leaveCpu(cpu: number): void {
  const allowed = new Uint8Array(CPU_SET_BYTES);
  if (getAffinity(0, CPU_SET_BYTES, allowed) !== 0) return;
  const others = allowed.slice();
  others[cpu >> 3] &= ~(1 << (cpu & 7));
  if (setAffinity(0, CPU_SET_BYTES, others) === 0) setAffinity(0, CPU_SET_BYTES, allowed);
}

/** Holds even while the server is deep in a build or a kernel, and cannot look at its socket. */
export function dieWithHost(): void {
  prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
}

const polledSocket = Int32Array.of(SOCKET_DESCRIPTOR, POLLIN);
const timeLimit = new BigInt64Array(2);

/**
 * Blocks until the host has sent something, and tells whether it has, or until the time is up: under
 * a second, or -1 for no limit.
 */
export function awaitHost(milliseconds: number): boolean {
  timeLimit[1] = BigInt(Math.round(1e6 * milliseconds));
  return ppoll(polledSocket, 1, milliseconds < 0 ? null : timeLimit, null) > 0;
}

/** Reads what the host has sent, and ends the process if the host is gone. */
export function receive(bytes: Uint8Array, shouldBlock: boolean): void {
  const count = recv(SOCKET_DESCRIPTOR, bytes, bytes.length, shouldBlock ? 0 : MSG_DONTWAIT);
  if (count === 0) process.kill(process.pid, SIGKILL);
}

/** Avoids `process.stderr`, which would change the mode of a pipe that the host also writes to. */
export function report(message: string): void {
  try {
    writeSync(2, `weftcl: ${message}\n`);
  } catch {
    // The host has closed its standard error, and still wants its answers.
  }
}
