/** Builds each source once for a context, with a work-group size that the device can run. */
import type { Argument, Context, Program } from "../index.js";

/** Kernels index with `int`, and this leaves room to round a length up to whole work-groups. */
export const MAX_LENGTH = 2_000_000_000;

/** Past this, the program used longest ago is left to the garbage collector. */
const KEPT_PROGRAMS = 256;
/** No kernel keeps more local memory for each work-item than one `double`. */
const LOCAL_BYTES_PER_ITEM = 8;

const DOUBLES = `#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
`;

export interface GroupKernel {
  groupSize: number;
  runGroups(groups: number, args: readonly Argument[]): Promise<void>;
  /** Rounds up to whole groups, so the kernel must check its index. */
  runItems(items: number, args: readonly Argument[]): Promise<void>;
}

const programs = new WeakMap<Context, Map<string, Promise<Program>>>();

function buildOnce(context: Context, source: string): Promise<Program> {
  const known = programs.get(context) ?? new Map<string, Promise<Program>>();
  programs.set(context, known);
  const program = known.get(source) ?? context.build(source);
  known.delete(source);
  known.set(source, program);
  if (known.size > KEPT_PROGRAMS) known.delete(known.keys().next().value as string);
  program.catch(() => known.delete(source));
  return program;
}

export function defines(macros: Record<string, string | number>): string {
  return Object.entries(macros)
    .map(([name, text]) => `#define ${name} ${text}\n`)
    .join("");
}

/** The source finds its group size in the macro `GROUP`: the wanted one, halved until it fits. */
export async function buildGroupKernel(
  context: Context,
  source: string,
  name: string,
  wantedSize: number,
): Promise<GroupKernel> {
  const { maxWorkGroupSize, localMemoryBytes } = context.device;
  let limit = Math.min(maxWorkGroupSize, localMemoryBytes / LOCAL_BYTES_PER_ITEM);
  for (let groupSize = wantedSize; ; groupSize >>= 1) {
    if (groupSize > limit && groupSize > 1) continue;
    const program = await buildOnce(context, DOUBLES + defines({ GROUP: groupSize }) + source);
    const kernel = program.kernel(name);
    limit = kernel.maxWorkGroupSize;
    if (groupSize > limit && groupSize > 1) continue;
    const runGroups: GroupKernel["runGroups"] = (groups, args) =>
      kernel.run(args, { global: groups * groupSize, local: groupSize });
    const runItems: GroupKernel["runItems"] = (items, args) =>
      runGroups(Math.ceil(items / groupSize), args);
    return { groupSize, runGroups, runItems };
  }
}
