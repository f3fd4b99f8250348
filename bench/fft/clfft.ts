/** clFFT on an installed OpenCL driver, through koffi. */
import koffi from "koffi";
import { type Case, type Library, outputLength, type Prepared, type Reals } from "./cases.js";

const CL_DEVICE_TYPE_CPU = 2;
const CL_DEVICE_NAME = 0x102b;
const CL_MEM_READ_WRITE = 1;
const CL_MEM_COPY_HOST_PTR = 32;
const CLFFT = { single: 1, double: 2, hermitian: 3, real: 5, outOfPlace: 2, forward: -1 };

type Call = (...args: unknown[]) => void;

/** Binds functions that give a status, and makes them throw if it is not success. */
function checkedCalls(library: string): (prototype: string) => Call {
  const loaded = koffi.load(library);
  return (prototype) => {
    const call = loaded.func(`int ${prototype}`);
    return (...args) => {
      const status = call(...args);
      if (status !== 0) throw new Error(`${prototype.split("(")[0]} gave ${status}`);
    };
  };
}

/** On the CPU device of the loader's first platform, which `OCL_ICD_VENDORS` chooses. */
export function openClFft(): { library: Library; deviceName: string; close(): void } {
  const loader = koffi.load("libOpenCL.so.1");
  const cl = checkedCalls("libOpenCL.so.1");
  const platform = [null];
  const device = [null];
  const name = Buffer.alloc(256);
  cl("clGetPlatformIDs(int, _Out_ void **, void *)")(1, platform, null);
  const getDevices = cl("clGetDeviceIDs(void *, uint64_t, int, _Out_ void **, void *)");
  getDevices(platform[0], CL_DEVICE_TYPE_CPU, 1, device, null);
  const getInfo = cl("clGetDeviceInfo(void *, int, size_t, void *, void *)");
  getInfo(device[0], CL_DEVICE_NAME, name.length, name, null);
  const createContext = loader.func(
    "void *clCreateContext(void *, int, void **, void *, void *, void *)",
  );
  const createQueue = loader.func("void *clCreateCommandQueue(void *, void *, uint64_t, void *)");
  const createBuffer = loader.func(
    "void *clCreateBuffer(void *, uint64_t, size_t, void *, void *)",
  );
  const read = cl(
    "clEnqueueReadBuffer(void *, void *, int, size_t, size_t, void *, int, void *, void *)",
  );
  const finish = cl("clFinish(void *)");
  const releaseBuffer = cl("clReleaseMemObject(void *)");
  const context = createContext(null, 1, device, null, null, null);
  const queue = createQueue(context, device[0], 0, null);

  const clFft = checkedCalls("libclFFT.so.2");
  const enqueue = clFft(
    "clfftEnqueueTransform(size_t, int, int, void **, int, void *, void *, void **, void **, void *)",
  );
  clFft("clfftSetup(void *)")(null);

  const library = (item: Case, input: Reals): Prepared => {
    const output = new item.type(outputLength(item));
    const plan = bakePlan(clFft, context, queue, item);
    const flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    const [from, to] = [input, output].map((array) =>
      createBuffer(context, flags, array.byteLength, array, null),
    );
    return {
      repeat(count): void {
        for (let done = 0; done < count; done++) {
          enqueue(plan, CLFFT.forward, 1, [queue], 0, null, null, [from], [to], null);
        }
        finish(queue);
      },
      result(): Reals {
        read(queue, to, 1, 0, output.byteLength, output, 0, null, null);
        return output;
      },
      release(): void {
        clFft("clfftDestroyPlan(size_t *)")([plan]);
        releaseBuffer(from);
        releaseBuffer(to);
      },
    };
  };
  const deviceName = name.toString("utf8", 0, name.indexOf(0));
  return { library, deviceName, close: clFft("clfftTeardown()") };
}

function bakePlan(
  clFft: (prototype: string) => Call,
  context: unknown,
  queue: unknown,
  item: Case,
): number {
  const { shape, batch, real, type } = item;
  const made = [0];
  const create = clFft("clfftCreateDefaultPlan(_Out_ size_t *, void *, int, size_t *)");
  create(made, context, shape.length, shape.toReversed());
  const [plan] = made;
  clFft("clfftSetPlanPrecision(size_t, int)")(
    plan,
    type === Float32Array ? CLFFT.single : CLFFT.double,
  );
  clFft("clfftSetResultLocation(size_t, int)")(plan, CLFFT.outOfPlace);
  clFft("clfftSetPlanBatchSize(size_t, size_t)")(plan, batch);
  if (real) clFft("clfftSetLayout(size_t, int, int)")(plan, CLFFT.real, CLFFT.hermitian);
  clFft("clfftBakePlan(size_t, int, void **, void *, void *)")(plan, 1, [queue], null, null);
  return plan;
}
