/** Does the first use of the compiler, of LLVM and of the pool ahead of time, in short steps. */

import { buildSample } from "../../compiler/build-sample.js";
import type { NdRange } from "../../compiler/cpu/launch.js";
import { planLaunch } from "../../compiler/cpu/plan.js";
import { kernelFacts } from "../../compiler/kernel-facts.js";
import { compileNow } from "./llvm/compilation.js";
import type { GenerateKernel } from "./program.js";
import type { Workshop } from "./variant-code.js";

const RANGE: NdRange = { workDim: 1, globalSize: [2 ** 22, 1, 1], globalOffset: [0, 0, 0] };

/** Each is small, so that a step is short. The constructs that most kernels have come first. */
const SAMPLES = [
  `kernel void sum(global float *y, global const float *x, int n) {
     for (int i = 0; i < n; i++) y[get_global_id(0)] += x[i];
   }`,
  `#define AT(x, y) ((y) * width + (x))
   kernel void slope(global float *to, global const float *from, const int width) {
     int x = get_global_id(0), y = get_global_id(1);
     if (x >= width || y == 0) return;
     to[AT(x, y)] = x > 2 ? sqrt(fabs(from[AT(x, y - 1)])) * 0.5f : -1.0f;
   }`,
  `kernel void turn(global uint *data, uint rounds) {
     local uint ring[256];
     size_t own = get_local_id(0);
     ring[own] = data[get_group_id(0) * get_local_size(0) + own];
     while (rounds-- > 0) barrier(CLK_LOCAL_MEM_FENCE);
     if (own < 8) data[own] = ring[own + 1];
   }`,
  `uint stir(uint x) { return (x ^ x >> 3) | min(x << 7, 9u); }
   kernel void tally(global uint *counts, constant uchar *text) {
     uint state[2] = {1, (uint)get_global_id(0)};
     for (int i = 0; i < 2; ++i) state[i] += stir(state[1 - i] / 5);
     while (text[state[0] & 15] != 0) state[0]++;
     atomic_add(counts, state[0]);
   }`,
  `kernel void fade(global float2 *z, float k) {
     float2 old = z[get_global_id(0)];
     z[get_global_id(0)] = (float2)(exp(k * old.x), old.y);
   }`,
];

/** The caller may stop after any step. The samples' code is thrown away, and never cached. */
export function* rehearse(workshop: Workshop, generate: GenerateKernel): Generator<void> {
  const { llvm, target } = workshop.toolchain();
  workshop.dispatcher.startedPool();
  yield;
  for (const text of SAMPLES) {
    const module = buildSample(text, target.hasFma);
    yield;
    const [kernel] = module.kernels;
    const args = new Uint8Array(kernel.signature.argumentBytes);
    const { variant } = planLaunch(kernelFacts(kernel), RANGE, args, workshop.units.end, 0);
    const source = generate(module, kernel, { ...variant, effort: "quick" }, target);
    yield;
    if (text !== SAMPLES[0]) continue;
    compileNow(llvm, source, target, "object");
    yield;
  }
}
