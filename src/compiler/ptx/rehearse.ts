/**
 * Compiles sample programs and throws the code away, for a caller with time to spare. A process's
 * first compilation takes several times as long as later ones, since the JavaScript engine has yet
 * to learn the compiler's code, and the builtins have yet to be parsed.
 */
import { buildSample } from "../build-sample.js";
import type { NdRange } from "../cpu/launch.js";
import { channelOrders, channelTypes } from "../image-formats.js";
import { imageDescriptor, samplerBits } from "../image-layout.js";
import type { Kernel } from "../ir/ir.js";
import { kernelFacts } from "../kernel-facts.js";
import { generatePtx } from "./generate.js";
import { type PtxVariant, planLaunch } from "./plan.js";

/** Between them they have the common constructs, and the common builtins. The commonest are first. */
const SAMPLES = [
  `#define SIDE 8
   kernel void blend(global float4 *to, global const float4 *from, constant float *gain, int n) {
     local float4 rows[SIDE][64];
     size_t row = get_group_id(0), column = get_local_id(0);
     float4 total = (float4)(0.0f);
     for (int turn = 0; turn < n; turn += get_local_size(0)) {
       rows[turn % SIDE][column] = from[row * n + turn + column];
       barrier(CLK_LOCAL_MEM_FENCE);
       for (int i = 0; i < SIDE; i++) total.xy += gain[i] * rows[i][column].zw;
     }
     if (get_global_id(0) < n && total.x != 0) to[get_global_id(0)] = total;
   }`,
  `uint scramble(uint x, uint by) { return rotate(x, by) ^ (x >> 3 | ~x << 7); }
   kernel void tally(global uint *counts, global const uchar *text, uint length) {
     uint state[4] = {1, 2, 3, get_global_size(0)};
     uint at = get_global_id(0);
     for (uint i = at; i < length; i += 2) state[0] += text[min(i, length - 1)] * 31;
     #pragma unroll
     for (int i = 1; i < 4; ++i) state[i] = i & 1 ? scramble(state[i - 1], i) : state[i] / 5;
     while (at-- > 0) if (state[3] == at) break; else atomic_add(&counts[at & 15], state[2]);
   }`,
  `kernel void wave(global float *y, global const float2 *x, float k) {
     int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
     float r = sqrt(dot(x[i], x[i])) / k;
     y[i] = clamp(exp(-r) * sin(r) + cos(k) * log(fabs(r)), -1.0f, 1.0f);
   }`,
  `kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
     int2 at = (int2)(get_global_id(0), get_image_height(to) - get_global_id(1));
     write_imagef(to, at, read_imagef(from, sampler, convert_float2(at) * 0.5f));
   }`,
];

function sampleVariant(kernel: Kernel): PtxVariant {
  const { args, argumentBytes } = kernel.signature;
  const block = new DataView(new ArrayBuffer(argumentBytes));
  for (const { kind, offset } of args) {
    if (kind === "sampler") block.setUint32(offset, samplerBits.CLK_FILTER_LINEAR, true);
    if (kind !== "image") continue;
    block.setUint32(offset + imageDescriptor.channelOrder, channelOrders.RGBA, true);
    block.setUint32(offset + imageDescriptor.channelType, channelTypes.UNORM_INT8, true);
  }
  const range: NdRange = { workDim: 1, globalSize: [2 ** 22, 1, 1], globalOffset: [0, 0, 0] };
  return planLaunch(kernelFacts(kernel), range, new Uint8Array(block.buffer), true).variant;
}

/** Each step takes some milliseconds, and the caller may stop after any. */
export function* rehearse(): Generator<void> {
  for (const text of [...SAMPLES, ...SAMPLES]) {
    const module = buildSample(text, true);
    yield;
    const [kernel] = module.kernels;
    generatePtx(module, kernel, sampleVariant(kernel));
    yield;
  }
}
