/**
 * Small kernels in the styles that the vectorizer has transformations for, with random index types,
 * sizes and edges. The kernels of `kernel.ts` are too large and too tangled to get most of them.
 */
import { type GeneratedKernel, KERNEL_NAME } from "./kernel.js";
import { Random } from "./random.js";
import { statement } from "./scope.js";

const LENGTH = 32_768;
const BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);";

/** The body sees `x`, `y`, `lid`, `in`, `out`, `tile`, and `w`, `h`, `n`, `d`, which are small. */
interface Idiom {
  rows?: boolean;
  /** Its range is large in dimension 1, so that tiles are high enough for lanes. */
  tall?: boolean;
  body(random: Random): string;
}

const someBound = (random: Random, id: string) =>
  random.pick([
    `${id} < w`,
    `${id} >= d`,
    `${id} != d`,
    `${id} == d`,
    `!(${id} > w - d)`,
    `${id} > 0 && ${id} < w - 1`,
    `${id} == 0 || ${id} == w - 1`,
    `(uint)(${id} - d) < n`,
    `(char)(${id} + 100) > 3`,
    `w - ${id} > d`,
    `2 * ${id} + 1 <= w`,
  ]);

const someIndex = (random: Random) =>
  random.pick([
    "clamp((int)x - 1, 0, (int)w - 2)",
    "min((uint)x + 3, (uint)w)",
    "max((int)x - (int)d, 0)",
    "x % w + 7 * (x / w)",
    "((int)x - 9) % (int)d + ((int)x - 9) / (int)d + 100",
    "(x + 5) % n",
    "x & (d - 1)",
    "(x + n) & 127",
    "(x + 3) >> (d & 7)",
    "((int)x - 40 >> (d & 7)) + 40",
    "x ^ d",
    "(uint)x + 0xfffffff0u + 16 * (uint)d",
    "((uint)x + 0x80000000u) * 2 + 1",
    "(uchar)(x + 200) % n",
  ]);

export const idioms: Record<string, Idiom> = {
  edges: {
    rows: true,
    body: (random) => `
      uint sum = y;
      if (${someBound(random, "x")}) sum += in[${someIndex(random)}];
      ${random.pick(["", `if (${someBound(random, "x")}) return;`])}
      OUT = sum * 3 + in[${someIndex(random)} + y * w] + in[${someIndex(random)}];`,
  },
  lateBounds: {
    body: (random) => `
      OUT = 1;
      tile[lid] = ${someBound(random, "x")} ? in[x + 1] : 5;
      ${BARRIER}
      for (int i = 0; i < d % 3 + 1; i++) {
        if (${someBound(random, "(lid + i)")}) {
          OUT += tile[get_local_size(0) - 1 - lid];
          if (${someBound(random, "x")}) ${random.pick(["OUT ^= in[2 * x];", "break;", "continue;"])}
        } else ${random.pick(["OUT *= 3;", ";"])}
        OUT += i;
      }`,
  },
  tree: {
    body: (random) => `
      tile[lid] = in[x];
      uint kept = in[x + 1];
      for (uint s = ${random.pick(["16", "get_local_size(0) / 2"])}; s > 0; s /= 2) {
        ${BARRIER}
        uint at = ${random.pick(["lid", "(lid + 1) * 2 * s - 1 - s"])};
        if (${random.pick(["lid < s", "lid < s && s != 4"])} && at + s < get_local_size(0)) {
          tile[at] += tile[at + s];
          ${random.pick(["", "", "kept += s;"])}
        }
      }
      ${BARRIER}
      OUT = tile[lid] ^ kept;`,
  },
  gridStride: {
    body: (random) => `
      uint sum = in[x];
      for (int round = 0; round < ${random.pick(["1", "d % 2 + 1"])}; round++) {
        ${random.pick(["int", "uint", "size_t"])} i = ${random.pick(["x", "lid", "x + d"])};
        for (; ${random.pick(["i < 9 * n", "!(i >= 5 * w)"])}; i += get_${random.pick(["global", "local"])}_size(0)) {
          sum = sum * 3 + in[i] + round;
          ${random.pick(["", "atomic_inc(out + 9000 + in[i] % 16);"])}
        }
        sum += i;
        ${random.pick(["", `tile[lid] = sum; ${BARRIER} sum += tile[0]; ${BARRIER}`])}
      }
      OUT = sum;`,
  },
  product: {
    rows: true,
    body: (random) => `
      ${random.pick(["", "if (x >= w || y >= h) return;", "if (y >= h) return; if (x < d) return;"])}
      uint sum = x, own[3] = { y, 1, 2 };
      for (int i = 0; i < d % 9; i++) {
        sum += in[y * n + i] * in[${random.pick(["i * w + x", "x * d + i"])}];
        ${random.pick(["", "own[i % 3] ^= sum;", "if (x < d) sum++;", "OUT += sum;"])}
      }
      OUT ^= sum + own[n % 3];`,
  },
  columns: {
    tall: true,
    body(random) {
      const exchange = `tile[lid * 16 + get_local_id(1)] = sum; ${BARRIER} sum ^= tile[3];`;
      return `
        uint sum = in[x * h + min((int)y + 1, (int)h)];
        ${random.pick(["", "if (x >= w || y >= h) return;", exchange])}
        for (int i = 0; i < d % 5; i++) sum += in[x * 3 + i] * in[i * h + y];
        out[x * get_global_size(1) + y] = sum;`;
    },
  },
  tiledProduct: {
    rows: true,
    body: () => `
      uint sum = 0, row = get_local_id(1), size = get_local_size(0);
      for (int base = 0; base < d % 3 + 1; base++) {
        tile[row * size + lid] = in[y * w + x + base];
        ${BARRIER}
        for (int i = 0; i < get_local_size(1); i++) sum = sum * 3 + tile[i * size + lid] * tile[row];
        ${BARRIER}
      }
      OUT = sum;`,
  },
  walk: {
    body(random) {
      const type = random.pick(["uint", "uchar", "ushort", "ulong"]);
      const walked = `((global const ${type} *)in)[x * ${random.pick(["(n % 16)", "13"])} + i]`;
      const handedOn = "a * 31 + in[i]; a = b; b = c; c = e; e = next;";
      return `
        uint a = 1, b = x, c = in[x], e = 4, own[12] = { 0 };
        for (${random.pick(["int", "uint"])} i = 0; i < d % 13; i++) {
          uint next = ${random.pick([`a = a * 31 + ${walked};`, `own[i] = a += ${walked};`, handedOn])}
        }
        OUT = a + 3 * b + 5 * c + 7 * e + own[n % 12];`;
    },
  },
  wideVectors: {
    body(random) {
      const type = `uint${random.pick([4, 8, 16, 16])}`;
      return `
        ${type} a = ((global const ${type} *)in)[${random.pick(["x", "in[x] % 99", "2 * x"])}], b = a.s1, c = 1;
        for (int i = 0; i < d % 5; i++) { a = a * b + in[i]; b ^= a + c; c += b; }
        ((global ${type} *)out)[${random.pick(["x", "2 * x", "x * 1009 % get_global_size(0)"])}] = a + b + c;`;
    },
  },
  scattered: {
    body(random) {
      const type = random.pick(["uint", "uint", "uchar", "ushort", "ulong", "uint2"]);
      const step = random.pick([2, 3, 5, 16]);
      const work = random.pick([
        `own[x * ${step}] += own[x * ${step} + 1] ^ (${type})d;`,
        `${type} old = own[x * ${step}]; own[x * ${step}] = own[x * ${step} + 1]; own[x * ${step} + 1] -= old;`,
        `own[x * ${step}] = ((global const ${type} *)in)[in[x] % 99] + (${type})kept;`,
        "atomic_add(tile + ((global const uchar *)in)[x + d], d);",
        "atomic_max(out + 30000 + ((global const uchar *)in)[x], in[x * 7]);",
      ]);
      return `
        global ${type} *own = (global ${type} *)(out + 1024);
        uint kept = in[x] >> 4;
        for (int i = lid; i < 256; i += get_local_size(0)) tile[i] = i;
        own[x * ${step} + 1] = (${type})kept;
        ${BARRIER}
        ${random.pick(["", `if (${someBound(random, "x")})`, "if (kept & 1)"])} { ${work} }
        ${BARRIER}
        OUT = tile[lid * 2];`;
    },
  },
  zoom: {
    rows: true,
    body(random) {
      const scaled = random.pick([
        "(int)(x * (n / 128.0f))",
        "clamp((int)floor((x + 0.5f) * w / (float)(w + n) - 0.5f), 0, (int)w - 1)",
        "300 - (int)(x * 0.3f)",
        "(uint)(x + d) / 3",
        "(uint)(x + n) >> 1",
      ]);
      return `OUT = in[${scaled} + y * w + ${random.pick([0, 1000, 2040])}] * 3 + in[(int)(x * 0.75f)];`;
    },
  },
  escape: {
    body(random) {
      const [common, own] = ["i < d", "z % 7 != 0"];
      const loop = random.pick([
        `for (; ${common} && ${own}; i++) {`,
        `for (; (${own}) & (${common}); i++) {`,
        `for (;; i++) { z ^= i; if (!(${common}) | !(${own})) break;`,
      ]);
      return `
        uint z = in[x], i = 0;
        ${loop} z = z * 5 + i; ${random.pick(["", "if (z % 11 == 0) break;"])} }
        float size = z >> (n % 16 + 8);
        if (fabs(size) > 1e5f) z += in[x + i];
        ((global uint2 *)out)[${random.pick(["x", "x ^ (d & 7) % (get_global_size(0) % 8 ? 1 : 8)"])}] = (uint2)(z, i);`;
    },
  },
  chain: {
    body(random) {
      const step = random.pick(["a = a * b + b; b = b * a + a;", "a = rotate(a + b, 7u); b ^= a;"]);
      return `
        uint a = in[x], b = x;
        for (int i = 0; i < d % 7; i++) {
          ${step.repeat(random.between(1, 3))}
          ${random.pick(["", "if (a % 64 == i) OUT += i;"])}
        }
        OUT ^= a + b;`;
    },
  },
  streams: {
    rows: true,
    body(random) {
      const type = random.pick(["uint", "uint2", "uint4"]);
      const step = random.pick(["get_local_size(0)", "n", "64"]);
      const fetch = `sum = sum * 3 + ((global const ${type} *)in)[at]; at += ${step};`;
      return `
        ${random.pick(["", "", "if (x >= w) return;"])}
        ${type} sum = y;
        ${random.pick(["int", "uint", "size_t"])} at = ${random.pick(["x + y", "min((uint)x, (uint)w) + y"])};
        for (int i = 0; i < ${random.pick(["d % 6", "d % 6", "(d + y) % 6"])}; i++) { ${fetch.repeat(4)} }
        OUT = at + ${type === "uint" ? "sum" : "sum.x * 5 + sum.y"};`;
    },
  },
  bytes: {
    rows: true,
    body: (random) => `
      global const uchar *bytes = (global const uchar *)in + y * w;
      uchar least = min(bytes[${someIndex(random)}], bytes[${someIndex(random)}]);
      ((global uchar *)out)[y * get_global_size(0) + x] = least;`,
  },
};

function rangeFor({ rows, tall }: Idiom, random: Random) {
  if (tall) {
    const local = [16, random.pick([16, 16, 7])];
    return { global: [160, local[1] === 7 ? 161 : 160], local };
  }
  const local = [random.pick([16, 32, 64, 64, 128, 48, 37]), rows ? random.pick([8, 8, 4, 6]) : 1];
  const global = [local[0] * random.between(1, 3), rows ? local[1] * random.between(1, 3) : 1];
  return { global, local };
}

export function generateIdiom(seed: number): GeneratedKernel {
  const random = new Random(seed);
  const all = Object.values(idioms);
  const idiom = all[seed % all.length];
  const { global, local } = rangeFor(idiom, random);
  const type = random.pick(["int", "int", "uint", "size_t"]);
  const scalar = type === "int" ? "int" : "uint";
  const scalars = {
    w: Math.max(global[0] - random.pick([0, 0, 1, 5, 40]), 2),
    h: global[1] - random.pick([0, 1, 3]),
    n: random.between(1, 200),
    d: random.pick([1, 2, 4, 7, 11, 32, 64, 77]),
  };
  const parameters = Object.keys(scalars).map((name) => `${scalar} ${name}`);
  const source = `
    #define OUT out[y * get_global_size(0) + x]
    kernel void ${KERNEL_NAME}(global const uint *in, global uint *out, ${parameters.join(", ")}) {
      local uint tile[1024];
      ${type} x = get_global_id(0), y = get_global_id(1), lid = get_local_id(0);
      ${idiom.body(random)}
    }`;
  const words = Uint32Array.from({ length: LENGTH }, () => random.between(0, 2 ** 32 - 1));
  return {
    program: [statement(source)],
    range: { global, local, offset: [0, 0] },
    makeArguments: () => ({ in: words.slice(), out: new Uint32Array(LENGTH), ...scalars }),
  };
}
