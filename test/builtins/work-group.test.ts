import { expect, test } from "vitest";
import { runKernel } from "../support/run-kernel.js";
import { fromArray, toArray, wrap } from "./support.js";

const version3 = { options: "-cl-std=CL3.0" };

test("work-item queries", async () => {
  const out = new Int32Array(4 * 6 * 2 * 10);
  const source = `kernel void test(global int *out) {
    int answers[] = {
      get_work_dim(), get_global_id(1), get_global_size(1), get_local_id(1), get_local_size(1),
      get_enqueued_local_size(0), get_group_id(1), get_num_groups(1), get_global_offset(2),
      get_local_linear_id(),
    };
    for (int i = 0; i < 10; i++) out[get_global_linear_id() * 10 + i] = answers[i];
  }`;
  const range = { global: [4, 6, 2], local: [2, 3, 2], offset: [10, 20, 30] };
  await runKernel(source, range, [out], version3);
  const expected = Array.from({ length: 48 }, (_, id) => {
    const [x, y, z] = [id % 4, Math.floor(id / 4) % 6, Math.floor(id / 24)];
    return [3, 20 + y, 6, y % 3, 3, 2, Math.floor(y / 3), 2, 30, z * 6 + (y % 3) * 2 + (x % 2)];
  });
  expect([...out]).toEqual(expected.flat());
});

test("asynchronous copies, with three components moved as four", async () => {
  const input = Int32Array.from({ length: 4 * 14 }, (_, i) => i + 1);
  const out = new Int32Array(4 * 7);
  const source = `kernel void test(global int3 *out, global const int3 *in) {
    local int3 tile[7];
    prefetch(in, 14);
    event_t event = async_work_group_strided_copy(tile, in, 7, 2, 0);
    wait_group_events(1, &event);
    if (get_local_id(0) + get_local_id(1) == 0) tile[5].x = -1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_copy(out, tile, 7, 0);
    wait_group_events(1, &event);
  }`;
  await runKernel(source, { global: [2, 2], local: [2, 2] }, [out, input]);
  expect([...out]).toEqual([...input].filter((_, i) => i % 8 < 4).with(20, -1));
});

test.each([
  ["int", "atomic"],
  ["uint", "atom"],
  ["long", "atom"],
  ["ulong", "atom"],
] as const)("atomics on %s, as %s_", async (type, prefix) => {
  const [old, operand] = [wrap(type, -6n), 12n];
  const after = {
    "add(p, 12)": old + operand,
    "sub(p, 12)": old - operand,
    "min(p, 12)": old < operand ? old : operand,
    "max(p, 12)": old > operand ? old : operand,
    "and(p, 12)": old & operand,
    "or(p, 12)": old | operand,
    "xor(p, 12)": old ^ operand,
    "xchg(p, 12)": operand,
    "inc(p)": old + 1n,
    "dec(p)": old - 1n,
    "cmpxchg(p, -6, 12)": operand,
    "cmpxchg(p, 6, 12)": old,
  };
  const steps = Object.keys(after).map((call) => `p[1] = ${prefix}_${call}; p += 2;`);
  const cells = toArray(
    type,
    Array(2 * steps.length)
      .fill(0n)
      .map((_, i) => (i % 2 ? 0n : old)),
  );
  await runKernel(`kernel void test(global ${type} *p) { ${steps.join(" ")} }`, 1, [cells]);
  expect(fromArray(type, cells)).toEqual(Object.values(after).flatMap((x) => [wrap(type, x), old]));
});

test("the atomics of OpenCL C 3.0", async () => {
  const out = new Float32Array(5);
  const source = `
    #define HOW memory_order_relaxed, memory_scope_work_group
    kernel void test(global float *out) {
      local atomic_uint count;
      local atomic_float sum;
      local atomic_flag taken;
      if (get_local_id(0) == 0) {
        atomic_init(&count, 100);
        atomic_store_explicit(&sum, 0.5f, HOW);
        atomic_flag_clear_explicit(&taken, HOW);
      }
      work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
      atomic_fetch_add_explicit(&count, 2, HOW);
      float seen = 0;
      while (!atomic_compare_exchange_weak_explicit(&sum, &seen, seen + 1, memory_order_relaxed, HOW));
      if (!atomic_flag_test_and_set_explicit(&taken, HOW)) out[0] += 1;
      atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
      work_group_barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) {
        out[1] = atomic_load_explicit(&count, HOW);
        out[2] = atomic_exchange_explicit(&sum, 3.0f, HOW);
        out[3] = 7;
        out[4] = atomic_xchg(&out[3], atomic_load_explicit(&sum, HOW));
      }
    }`;
  await runKernel(source, { global: [8], local: [8] }, [out], version3);
  expect([...out]).toEqual([1, 116, 8.5, 3, 7]);
});
