/** Work-item queries, synchronization and asynchronous copies. */
import { allScalars, type BuiltinTable, gentypes, type Row } from "../rows.js";

const V = gentypes(allScalars);

const plain = (signature: string, symbol = "__NAME"): Row => ({ signature, symbol, whole: true });
const query = (name: string): Row[] => [plain("size_t(uint)", `__query__${name}`)];
const fence = [plain("void(uint)", "__mem_fence")];

/** A copy goes from global to local memory, or back. */
function copies(extraParams: string, stem: string): Row[] {
  return [
    ["local", "global"],
    ["global", "local"],
  ].map(([target, source]) => ({
    signature: `event_t(__A V *, const __A2 V *, ${extraParams}, event_t)`,
    over: { V, A: [target], A2: [source] },
    symbol: `${stem}__V__A__A2`,
    whole: true,
  }));
}

export const workItemBuiltins: BuiltinTable = {
  get_work_dim: [plain("uint()")],
  get_global_size: query("global_size"),
  get_global_id: query("global_id"),
  get_local_size: query("local_size"),
  get_enqueued_local_size: query("enqueued_local_size"),
  get_local_id: query("local_id"),
  get_num_groups: query("num_groups"),
  get_group_id: query("group_id"),
  get_global_offset: query("global_offset"),
  get_global_linear_id: [plain("size_t()")],
  get_local_linear_id: [plain("size_t()")],

  barrier: [plain("void(uint)")],
  work_group_barrier: [
    plain("void(uint)", "__barrier"),
    plain("void(uint, int)", "__scoped_barrier"),
  ],
  mem_fence: fence,
  read_mem_fence: fence,
  write_mem_fence: fence,
  get_fence: [plain("uint(const volatile __generic void *)")],

  async_work_group_copy: copies("size_t", "__copy"),
  async_work_group_strided_copy: copies("size_t, size_t", "__strided_copy"),
  wait_group_events: [
    { ...plain("void(int, __A event_t *)", "__NAME__A"), over: { A: ["private", "generic"] } },
  ],
  prefetch: [{ ...plain("void(const __global V *, size_t)", "__prefetch__V"), over: { V } }],
};
