/** The first contents of buffers and images. They are the same in every run. */
import type { BuildError, Context } from "../../index.js";
import { type Component, Elements, isFloating } from "../model/elements.js";
import { FieldError } from "../model/field-reader.js";
import type { Fill, MemoryPlan } from "../model/memory-plan.js";
import type { Job } from "./execute.js";

/** The variables of a formula. The user's source may have macros of these names. */
const VARIABLES = ["i", "n", "x", "y", "random"];

export async function firstContents(
  context: Context,
  job: Job,
  memory: MemoryPlan,
): Promise<Uint8Array> {
  const { fill, layout, parameter } = memory;
  const seed = job.plan.args.indexOf(memory) + 1;
  if (fill.kind === "formula") return evaluate(context, job, memory, fill, seed);
  const elements = new Elements(layout);
  if (fill.kind === "zeros") return elements.bytes;

  const count = layout.components.length;
  const pixels = job.pictures.get(parameter.name) ?? [];
  for (const [place, component] of layout.components.entries()) {
    elements.fill(component, (index) => {
      if (fill.kind === "list") return fill.numbers[(index * count + place) % fill.numbers.length];
      if (fill.kind === "ramp") return index;
      if (fill.kind === "random") return randomValue(component, seed, index * count + place);
      const level = count < 3 ? brightness(pixels, index) : pixels[4 * index + (place % 4)];
      return isFloating(component.scalar) ? level / 255 : level;
    });
  }
  return elements.bytes;
}

function brightness(pixels: ArrayLike<number>, index: number): number {
  const at = 4 * index;
  return Math.round(0.299 * pixels[at] + 0.587 * pixels[at + 1] + 0.114 * pixels[at + 2]);
}

/** From 0 up to 1 for floating point, any value of a `uchar`, and 0 to 99 for other integers. */
function randomValue({ scalar }: Component, seed: number, index: number): number {
  let bits = Math.imul(index + 1, 0x9e3779b9) ^ Math.imul(seed, 0x632be5ab);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  const fraction = (bits >>> 8) / 2 ** 24;
  return isFloating(scalar) ? fraction : Math.floor(fraction * (scalar === "uchar" ? 256 : 100));
}

/** A formula runs as a kernel at the end of the user's source, whose functions it can so call. */
async function evaluate(
  context: Context,
  { source, options }: Job,
  { layout, parameter }: MemoryPlan,
  { expression, typeName }: Extract<Fill, { kind: "formula" }>,
  seed: number,
): Promise<Uint8Array> {
  const text = `${source}

${VARIABLES.map((name) => `#undef ${name}`).join("\n")}
float playground_random(uint *playground_state) {
  uint x = *playground_state = *playground_state * 0x2c9277b5u + 0x9e3779b9u;
  x = (x ^ (x >> 16)) * 0x85ebca6bu;
  x = (x ^ (x >> 13)) * 0xc2b2ae35u;
  return (x >> 8) * 0x1p-24f;
}
#define random() playground_random(&playground_state)
kernel void playground_fill(global ${typeName} *playground_out) {
  int i = get_global_id(0), n = get_global_size(0), x = i % ${layout.width}, y = i / ${layout.width};
  uint playground_state = i ^ ${seed}u * 0x632be5abu;
  playground_out[i] = (${expression}
  );
}`;
  const program = await context.build(text, { options }).catch((error: BuildError) => {
    const first = error.diagnostics?.find(({ severity }) => severity === "error");
    throw new FieldError(`${parameter.name}.formula`, first?.message ?? error.message);
  });
  const bytes = new ArrayBuffer(layout.length * layout.stride);
  await program.kernel("playground_fill").run([bytes], { global: layout.length });
  return new Uint8Array(bytes);
}
