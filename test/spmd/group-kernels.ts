/** Kernels that use sub-groups and collectives, and what each function must give. */
import { readFileSync } from "node:fs";
import { buildModule } from "../support/interpret.js";

const version3 = { options: "-cl-std=CL3.0" };

export function flowModule() {
  return buildModule(readFileSync(new URL("group-flow.cl", import.meta.url), "utf8"), version3);
}

/** What one work-item can see. */
export interface View {
  lane: number;
  width: number;
  /** By lane. Those that skip the call have no value. */
  lanes: (number | undefined)[];
  /** The whole work-group's values, and this work-item's place among them. */
  group: number[];
  place: number;
}

/** A call, and its result. Nothing where that is undefined. */
type Call = [text: string, reference: (view: View) => number | undefined];

const present = (values: View["lanes"]) => values.filter((value) => value !== undefined);
const sum = (values: View["lanes"]) => present(values).reduce((a, b) => a + b, 0);
const product = (values: View["lanes"]) => present(values).reduce((a, b) => a * b, 1);
const least = (values: View["lanes"]) => Math.min(...present(values));
const most = (values: View["lanes"]) => Math.max(...present(values));
const positive = (values: View["lanes"]) => present(values).filter((x) => x > 0).length;
const cluster = ({ lanes, lane }: View) => lanes.slice(lane & -4, (lane & -4) + 4);

const byAll: Call[] = [
  ["get_max_sub_group_size()", ({ width }) => width],
  ["get_sub_group_local_id()", ({ lane }) => lane],
  ["get_sub_group_id()", ({ place, width }) => Math.floor(place / width)],
  ["get_sub_group_size()", ({ lanes }) => lanes.length],
  ["get_num_sub_groups()", ({ group, width }) => Math.ceil(group.length / width)],
  ["sub_group_reduce_add(x)", ({ lanes }) => sum(lanes)],
  ["sub_group_scan_inclusive_max(x)", ({ lanes, lane }) => most(lanes.slice(0, lane + 1))],
  ["sub_group_scan_exclusive_add(x)", ({ lanes, lane }) => sum(lanes.slice(0, lane))],
  ["sub_group_broadcast(x, 2)", ({ lanes }) => lanes[2]],
  ["sub_group_broadcast(x, five[id])", ({ lanes }) => lanes[5]],
  ["sub_group_shuffle(x, lane * five[id] % 16)", ({ lanes, lane }) => lanes[(lane * 5) % 16]],
  ["sub_group_shuffle(x, lane * 5 % 16)", ({ lanes, lane }) => lanes[(lane * 5) % 16]],
  ["sub_group_shuffle_xor(x, 6)", ({ lanes, lane }) => lanes[lane ^ 6]],
  ["sub_group_shuffle_up(x, five[0])", ({ lanes, lane }) => lanes[lane - 5]],
  ["sub_group_shuffle_down(x, 3)", ({ lanes, lane }) => lanes[lane + 3]],
  ["sub_group_rotate(x, -1)", ({ lanes, lane, width }) => lanes[(lane + width - 1) % width]],
  ["sub_group_clustered_rotate(x, 1, 4)", (view) => cluster(view)[(view.lane + 1) % 4]],
];

const bySome: Call[] = [
  ["sub_group_elect()", ({ lanes, lane }) => Number(present(lanes.slice(0, lane)).length === 0)],
  ["sub_group_broadcast_first(x)", ({ lanes }) => present(lanes)[0]],
  ["sub_group_non_uniform_all(x > 0)", ({ lanes }) => Number(least(lanes) > 0)],
  ["sub_group_non_uniform_all_equal(x)", ({ lanes }) => Number(least(lanes) === most(lanes))],
  ["sub_group_ballot_bit_count(sub_group_ballot(x > 0))", ({ lanes }) => positive(lanes)],
  [
    "sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))",
    ({ lanes, lane }) => positive(lanes.slice(0, lane)),
  ],
  ["sub_group_non_uniform_reduce_min(x)", ({ lanes }) => least(lanes)],
  ["sub_group_non_uniform_scan_exclusive_add(x)", ({ lanes, lane }) => sum(lanes.slice(0, lane))],
  [
    "sub_group_non_uniform_scan_inclusive_logical_xor(x > 0)",
    ({ lanes, lane }) => positive(lanes.slice(0, lane + 1)) % 2,
  ],
  ["sub_group_clustered_reduce_mul(x, 4)", (view) => product(cluster(view))],
];

const byGroup: Call[] = [
  ["work_group_reduce_add(x)", ({ group }) => sum(group)],
  ["work_group_scan_inclusive_min(x)", ({ group, place }) => least(group.slice(0, place + 1))],
  ["work_group_scan_exclusive_add(x)", ({ group, place }) => sum(group.slice(0, place))],
  ["work_group_broadcast(x, 1)", ({ group }) => group[1]],
];

/** The work-items whose value is zero skip the partial calls. */
export const calls = [
  ...[...byAll, ...byGroup].map(([text, reference]) => ({ text, reference, isPartial: false })),
  ...bySome.map(([text, reference]) => ({ text, reference, isPartial: true })),
];

/** Each work-item writes a `float` for each call. Every element of `five` is 5. */
export function functionsModule(type: string) {
  const statements = calls.map(
    ({ text, isPartial }, index) =>
      `${isPartial ? "if (x != 0) " : ""}out[id * ${calls.length} + ${index}] = ${text};`,
  );
  const source = `kernel void test(global float *out, global const int *in, global const int *five) {
    size_t id = get_global_linear_id();
    uint lane = get_sub_group_local_id();
    ${type} x = in[id];
    ${statements.join("\n")}
  }`;
  return buildModule(source, version3);
}
