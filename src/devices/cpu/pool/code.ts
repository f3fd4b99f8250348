/** The pool's native code as one module, with the routines that records have as their entries. */
import type { CpuTarget } from "../../../compiler/cpu/target.js";
import type { LlvmSource } from "../llvm/compilation.js";
import { ATOMICS, emitModule, type Routine, type Word } from "./emitter.js";
import { CALL_ARGUMENTS, callLayout, transferLayout, workerLayout } from "./layout.js";
import { queueRoutines } from "./queue-routines.js";
import { threadRoutines } from "./thread-routines.js";

export const poolExports = [
  "publish",
  "assist",
  "runAlone",
  "runWhole",
  "listen",
  "workerMain",
  "shutDown",
  "transfer",
  "compile",
  "doNothing",
] as const;

export const poolImports = [
  "aligned_alloc",
  "clock_gettime",
  "close",
  "free",
  "memmove",
  "memset",
  "munmap",
  "pthread_cond_signal",
  "pthread_cond_timedwait",
  "pthread_cond_wait",
  "pthread_join",
  "pthread_mutex_lock",
  "pthread_mutex_unlock",
  "sched_yield",
  "uv_hrtime",
  "write",
];

/** A fill doubles what it has written up to this many patterns, which still lie in the cache. */
const PATTERNS_PER_COPY = 2048;

function transfer(code: Routine, payload: Word, firstTile: Word, endTile: Word): void {
  const field = (name: keyof typeof transferLayout): Word =>
    code.get(payload, transferLayout[name]);
  const patternBytes = field("patternBytes");
  const isFill = code.isSet(patternBytes);
  const isByteFill = code.equal(patternBytes, 1);
  const startsWithCopy = code.differ(patternBytes, 1);
  const repeatsCopies = code.less(1, patternBytes);
  code.count(firstTile, endTile, (tile) => {
    const line = code.div(tile, field("piecesPerRow"));
    const column = code.mul(code.rem(tile, field("piecesPerRow")), field("pieceBytes"));
    const [slice, row] = [code.div(line, field("rowCount")), code.rem(line, field("rowCount"))];
    const place = (side: "to" | "from"): Word => {
      const rows = code.mul(row, field(`${side}RowPitch`));
      const slices = code.mul(slice, field(`${side}SlicePitch`));
      return code.add(code.add(field(side), column), code.add(rows, slices));
    };
    const to = place("to");
    const from = code.select(isFill, code.add(payload, transferLayout.pattern), place("from"));
    const bytes = code.min(field("pieceBytes"), code.sub(field("rowBytes"), column));
    const done = code.variable(code.select(repeatsCopies, patternBytes, bytes));
    code.when(isByteFill, () => code.call("memset", to, code.and(code.get(from, 0), 0xff), bytes));
    code.when(startsWithCopy, () => code.call("memmove", to, from, done.get()));
    code.while(
      () => code.less(done.get(), bytes),
      () => {
        const filled = done.get();
        const most = code.min(filled, code.mul(patternBytes, PATTERNS_PER_COPY));
        const step = code.min(most, code.sub(bytes, filled));
        code.call("memmove", code.add(to, filled), to, step);
        done.set(code.add(filled, step));
      },
    );
  });
}

function runCalls(code: Routine, firstCall: Word): void {
  const next = code.variable(firstCall);
  code.while(
    () => code.isSet(code.get(next.get(), callLayout.function)),
    () => {
      const call = next.get();
      const args = Array.from({ length: CALL_ARGUMENTS }, (_, position) =>
        code.get(code.get(call, callLayout.sources + 8 * position), 0),
      );
      const result = code.callAddress(code.get(call, callLayout.function), ...args);
      const failure = code.and(result, code.get(call, callLayout.failureMask));
      code.set(call, callLayout.failure, failure);
      code.returnWhen(code.isSet(failure));
      next.set(code.add(call, callLayout.size));
    },
  );
}

/** The payload holds the address of a compilation's first call. */
function compile(code: Routine, payload: Word): void {
  code.call("runCalls", code.get(payload, 0));
}

interface FloatControl {
  flushBits: number;
  declarations: string;
  read(code: Routine, worker: Word): Word;
  write(code: Routine, worker: Word, mode: Word): void;
}

const floatControls: Record<CpuTarget["architecture"], FloatControl> = {
  x86_64: {
    flushBits: 0x8040, // FTZ for results and DAZ for operands, in MXCSR.
    declarations:
      "declare void @llvm.x86.sse.stmxcsr(ptr)\ndeclare void @llvm.x86.sse.ldmxcsr(ptr)",
    read(code, worker) {
      const word = code.pointer(worker, workerLayout.floatMode);
      code.statement(`call void @llvm.x86.sse.stmxcsr(${word})`);
      return code.get(worker, workerLayout.floatMode);
    },
    write(code, worker, mode) {
      code.set(worker, workerLayout.floatMode, mode);
      const word = code.pointer(worker, workerLayout.floatMode);
      code.statement(`call void @llvm.x86.sse.ldmxcsr(${word})`);
    },
  },
  aarch64: {
    flushBits: 1 << 24, // FZ in FPCR.
    declarations: "",
    read: (code) => code.value('call i64 asm sideeffect "mrs $0, fpcr", "=r"()'),
    write: (code, _worker, mode) =>
      code.statement(`call void asm sideeffect "msr fpcr, $0", "r"(i64 ${mode})`),
  },
};

/** `runCalls` alone. It is quick to compile, and can then compile the pool on another thread. */
export function bootstrapSource(): LlvmSource {
  return { llvm: emitModule({ runCalls }, ["runCalls"]), passes: "", codegenLevel: 0 };
}

export function poolSource(architecture: CpuTarget["architecture"]): LlvmSource {
  const control = floatControls[architecture];
  /** Gives the mode that was in force. */
  const flushSubnormals = (code: Routine, worker: Word): Word => {
    const mode = control.read(code, worker);
    control.write(code, worker, code.or(mode, control.flushBits));
    return mode;
  };
  const routines = {
    ...queueRoutines,
    ...threadRoutines,
    transfer,
    runCalls,
    compile,
    doNothing: (_code: Routine): void => {},
    flushSubnormals,
    setFloatMode: control.write,
  };
  const llvm = [emitModule(routines, poolExports), ATOMICS, control.declarations].join("\n");
  return { llvm, passes: "", codegenLevel: 0 };
}
