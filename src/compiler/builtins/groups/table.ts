/** Sub-group functions, and the collective functions of a work-group. */
import { allScalars, type BuiltinTable, gentypes, integerScalars, type Row } from "../rows.js";

type Entry = [name: string, rows: Row[]];

const wideScalars = allScalars.filter((type) => !/char|short/.test(type));

function plain(signature: string, symbol = "__NAME"): Row[] {
  return [{ signature, symbol, whole: true }];
}

function typed(signature: string, symbol = "__NAME__T", T: readonly string[] = allScalars): Row[] {
  return [{ signature, symbol, over: { T }, whole: true }];
}

const broadcast: Row[] = [
  {
    signature: "V(V, uint)",
    symbol: "__sub_group_broadcast__V_ELEMENT",
    over: { V: gentypes(allScalars) },
  },
];

/** Each kind of combination, with the lanes whose values reach a work-item. */
const reaches = { reduce: "all", scan_inclusive: "le", scan_exclusive: "lt" };
const basicOperations = ["add", "min", "max"];
const bitOperations = ["and", "or", "xor"];
const allOperations = [...basicOperations, "mul", ...bitOperations];

function operandsOf(operation: string): string[] {
  return bitOperations.includes(operation) ? integerScalars : allScalars;
}

function combinations([kind, lanes]: [string, string]): Entry[] {
  return [
    ...basicOperations.flatMap((op): Entry[] => [
      [`sub_group_${kind}_${op}`, typed("T(T)", `__whole_${kind}__${op}__T`)],
      [`work_group_${kind}_${op}`, typed("T(T)", `__group_${kind}__${op}__T`, wideScalars)],
    ]),
    ...allOperations.map(
      (op): Entry => [
        `sub_group_non_uniform_${kind}_${op}`,
        typed("T(T)", `__active_${kind}__${op}__T`, operandsOf(op)),
      ],
    ),
    ...bitOperations.map(
      (op): Entry => [
        `sub_group_non_uniform_${kind}_logical_${op}`,
        plain("int(int)", `__logical_among__${op}__${lanes}`),
      ],
    ),
  ];
}

const clustered: Entry[] = [
  ...allOperations.map(
    (op): Entry => [
      `sub_group_clustered_reduce_${op}`,
      typed("T(T, uint)", `__cluster_reduce__${op}__T`, operandsOf(op)),
    ],
  ),
  ...bitOperations.map(
    (op): Entry => [
      `sub_group_clustered_reduce_logical_${op}`,
      plain("int(int, uint)", `__logical_in_cluster__${op}`),
    ],
  ),
];

const masks = ["eq", "ge", "gt", "le", "lt"].map(
  (lanes): Entry => [`get_sub_group_${lanes}_mask`, plain("uint4()", `__ballot_of__${lanes}`)],
);

const all = plain("int(int)", "__logical_among__and__all");
const any = plain("int(int)", "__logical_among__or__all");

export const groupBuiltins: BuiltinTable = {
  ...Object.fromEntries([...Object.entries(reaches).flatMap(combinations), ...clustered, ...masks]),

  get_sub_group_size: plain("uint()"),
  get_max_sub_group_size: plain("uint()"),
  get_num_sub_groups: plain("uint()"),
  get_enqueued_num_sub_groups: plain("uint()"),
  get_sub_group_id: plain("uint()"),
  get_sub_group_local_id: plain("uint()"),
  sub_group_barrier: [
    ...plain("void(uint)"),
    ...plain("void(uint, int)", "__scoped_sub_group_barrier"),
  ],

  sub_group_all: all,
  sub_group_any: any,
  sub_group_non_uniform_all: all,
  sub_group_non_uniform_any: any,
  sub_group_non_uniform_all_equal: typed("int(T)"),
  sub_group_elect: plain("int()"),

  sub_group_ballot: plain("uint4(int)"),
  sub_group_inverse_ballot: plain("int(uint4)"),
  sub_group_ballot_bit_extract: plain("int(uint4, uint)"),
  sub_group_ballot_bit_count: plain("uint(uint4)", "__count_votes__all"),
  sub_group_ballot_inclusive_scan: plain("uint(uint4)", "__count_votes__le"),
  sub_group_ballot_exclusive_scan: plain("uint(uint4)", "__count_votes__lt"),
  sub_group_ballot_find_lsb: plain("uint(uint4)"),
  sub_group_ballot_find_msb: plain("uint(uint4)"),

  sub_group_broadcast: broadcast,
  sub_group_non_uniform_broadcast: broadcast,
  sub_group_broadcast_first: typed("T(T)"),
  sub_group_shuffle: typed("T(T, uint)"),
  sub_group_shuffle_xor: typed("T(T, uint)"),
  sub_group_shuffle_up: typed("T(T, uint)"),
  sub_group_shuffle_down: typed("T(T, uint)"),
  sub_group_rotate: typed("T(T, int)"),
  sub_group_clustered_rotate: typed("T(T, int, uint)"),

  work_group_all: plain("int(int)"),
  work_group_any: plain("int(int)"),
  work_group_broadcast: [1, 2, 3].flatMap((dimensions) =>
    typed(`T(T${", size_t".repeat(dimensions)})`, `__group_broadcast${dimensions}__T`, wideScalars),
  ),
};
