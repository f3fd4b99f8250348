import { expect, test } from "vitest";
import { asSize, Bench, cl, cpuDevice, cpuDeviceWith, expectCode } from "./support.js";

test("null, stale and wrong-type handles are refused, each with its reason", () => {
  const bench = new Bench();
  const { driver } = bench;
  const buffer = bench.buffer(4);
  expectCode(cl.CL_INVALID_KERNEL, () => driver.retainKernel(buffer), /another kind.*buffer/);
  expectCode(cl.CL_INVALID_MEM_OBJECT, () => driver.getImageInfo(buffer, cl.CL_IMAGE_WIDTH));
  expectCode(cl.CL_INVALID_MEM_OBJECT, () => new Bench().driver.retainMemObject(buffer));
  expectCode(cl.CL_INVALID_EVENT, () => driver.retainEvent(0), /null/);
  driver.releaseMemObject(buffer);
  expectCode(cl.CL_INVALID_MEM_OBJECT, () => driver.releaseMemObject(buffer), /released/);
});

test("children keep their parents alive, and destructors run last first", () => {
  const bench = new Bench();
  const { driver, context } = bench;
  const calls = [];
  const parent = bench.buffer(256);
  const child = driver.createSubBuffer(parent, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, [128, 4]);
  driver.setContextDestructorCallback(context, () => calls.push("context"));
  driver.setMemObjectDestructorCallback(parent, () => calls.push("first"));
  driver.setMemObjectDestructorCallback(parent, () => calls.push("second"));
  driver.releaseMemObject(parent);
  driver.releaseCommandQueue(bench.queue);
  driver.releaseContext(context);
  expect(asSize(driver.getMemObjectInfo(child, cl.CL_MEM_ASSOCIATED_MEMOBJECT))).toBe(parent);
  expect(asSize(driver.getMemObjectInfo(parent, cl.CL_MEM_SIZE))).toBe(256);
  expectCode(cl.CL_INVALID_MEM_OBJECT, () => driver.releaseMemObject(parent), /more often/);
  expect(calls).toEqual([]);
  driver.releaseMemObject(child);
  expect(calls).toEqual(["second", "first", "context"]);
});

test("a waiting launch keeps all that it needs", () => {
  const bench = new Bench();
  const { driver } = bench;
  const [input, out] = [bench.buffer(Int32Array.of(41)), bench.buffer(4)];
  const source = "kernel void k(global int *o, global int *i) { *o = *i + 1; }";
  const kernel = bench.kernel(source, out, input);
  const gate = driver.createUserEvent(bench.context);
  const queue = bench.newQueue();
  const event = bench.launch(kernel, [1], { queue, after: [gate] });
  let isFreed = false;
  driver.setMemObjectDestructorCallback(input, () => {
    isFreed = true;
  });
  driver.releaseMemObject(input);
  driver.releaseKernel(kernel);
  driver.releaseCommandQueue(queue);
  expect(isFreed).toBe(false);
  driver.setUserEventStatus(gate, cl.CL_COMPLETE);
  bench.wait(event);
  expect(isFreed).toBe(true);
  expect(bench.read(out, Int32Array)).toEqual([42]);
});

test("a kernel does not keep its arguments, and is not launched on a freed one", () => {
  const bench = new Bench();
  const out = bench.buffer(4);
  const kernel = bench.kernel("kernel void k(global int *out) { *out = 1; }", out);
  bench.wait(bench.launch(kernel, [1]));
  bench.driver.releaseMemObject(out);
  expectCode(cl.CL_INVALID_KERNEL_ARGS, () => bench.launch(kernel, [1]), /'out'.*released/);
});

test("releasing everything leaves no handle, memory or code behind", () => {
  const handles = new Set();
  const resources = new Set();
  const tracked = (resource) => {
    const release = resource.release.bind(resource);
    resource.release = () => {
      expect(resources.delete(resource)).toBe(true);
      release();
    };
    resources.add(resource);
    return resource;
  };
  const device = cpuDeviceWith({
    allocate: (size) => tracked(cpuDevice().allocate(size)),
    loadProgram: (...args) => tracked(cpuDevice().loadProgram(...args)),
    createStream: () => tracked(cpuDevice().createStream()),
  });
  let last = 0;
  const allocator = {
    allocate: () => handles.add(++last) && last,
    free: (handle) => handles.delete(handle),
  };
  const bench = new Bench({ openDevices: () => [device], handles: allocator });
  const { driver } = bench;
  const out = bench.buffer(Int32Array.of(0));
  const kernel = bench.kernel("kernel void k(global int *o) { atomic_inc(o); }", out);
  const queue = bench.newQueue(cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (let round = 0; round < 100; round++) {
    const event = bench.launch(kernel, [1], { queue });
    driver.setEventCallback(event, cl.CL_COMPLETE, () => {});
    driver.releaseEvent(event);
  }
  driver.finish(queue);
  expect(bench.read(out, Int32Array)).toEqual([100]);
  driver.releaseKernel(kernel);
  driver.releaseMemObject(out);
  driver.releaseCommandQueue(queue);
  driver.releaseCommandQueue(bench.queue);
  driver.releaseContext(bench.context);
  expect([...handles]).toEqual([bench.platform, bench.device]);
  expect(resources.size).toBe(0);
});
