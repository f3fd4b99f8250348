/** FFTW 3, with measured plans, through koffi. */
import { join } from "node:path";
import koffi from "koffi";
import { type Case, type Library, outputLength, type Prepared, type Reals } from "./cases.js";

const FORWARD = -1;
const MEASURE = 0;
const LAYOUT = "void *data, void *embed, int stride, int distance";

const HUGE_PAGE_BYTES = 2 ** 21;
const MADV_HUGEPAGE = 14;

const libc = koffi.load("libc.so.6");
const memalign = libc.func("void *memalign(size_t alignment, size_t bytes)");
const madvise = libc.func("int madvise(void *memory, size_t bytes, int advice)");
const free = libc.func("void free(void *memory)");

/** WeftCL's large buffers ask for huge pages, so FFTW's do. */
function allocate(bytes: number): unknown {
  const memory = memalign(HUGE_PAGE_BYTES, bytes);
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

function bind(
  prefix: "fftw" | "fftwf",
): Record<string, ReturnType<ReturnType<typeof koffi.load>["func"]>> {
  const suffix = prefix.slice("fftw".length);
  const core = koffi.load(`libfftw3${suffix}.so.3`);
  const threads = koffi.load(`libfftw3${suffix}_threads.so.3`);
  threads.func(`int ${prefix}_init_threads()`)();
  const arrays = `int rank, int *shape, int batch, ${LAYOUT}, ${LAYOUT}`;
  return {
    setThreads: threads.func(`void ${prefix}_plan_with_nthreads(int count)`),
    planComplex: core.func(`void *${prefix}_plan_many_dft(${arrays}, int sign, int flags)`),
    planReal: core.func(`void *${prefix}_plan_many_dft_r2c(${arrays}, int flags)`),
    execute: core.func(`void ${prefix}_execute(void *plan)`),
    destroy: core.func(`void ${prefix}_destroy_plan(void *plan)`),
    readWisdom: core.func(`int ${prefix}_import_wisdom_from_filename(str path)`),
    writeWisdom: core.func(`int ${prefix}_export_wisdom_to_filename(str path)`),
  };
}

/** Planning takes minutes, so what it finds is kept in `wisdomFolder`. */
export function openFftw(threads: number, wisdomFolder: string): Library {
  const precisions = { 4: bind("fftwf"), 8: bind("fftw") };
  return (item: Case, input: Reals): Prepared => {
    const { shape, batch, real, type } = item;
    const size = type.BYTES_PER_ELEMENT as 4 | 8;
    const fftw = precisions[size];
    const wisdom = join(wisdomFolder, `fftw-${size}.wisdom`);
    const length = outputLength(item);
    const from = allocate(input.byteLength);
    const to = allocate(length * size);
    const distance = input.length / batch / (real ? 1 : 2);
    const layout = [
      shape.length,
      shape,
      batch,
      from,
      null,
      1,
      distance,
      to,
      null,
      1,
      length / batch / 2,
    ];
    fftw.readWisdom(wisdom);
    fftw.setThreads(threads);
    const plan = real
      ? fftw.planReal(...layout, MEASURE)
      : fftw.planComplex(...layout, FORWARD, MEASURE);
    fftw.writeWisdom(wisdom);
    new type(koffi.view(from, input.byteLength)).set(input);
    return {
      repeat(count): void {
        for (let done = 0; done < count; done++) fftw.execute(plan);
      },
      result: () => new type(koffi.view(to, length * size)).slice(),
      release(): void {
        fftw.destroy(plan);
        free(from);
        free(to);
      },
    };
  };
}
