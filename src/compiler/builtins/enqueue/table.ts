/** The builtins of device-side enqueue that take no block. */
import type { BuiltinTable, Row } from "../rows.js";

const plain = (signature: string, symbol = "__NAME"): Row => ({ signature, symbol, whole: true });

/** A range takes its size, or that and its groups' size, or an offset and both. */
function ranges(parameter: string, symbol: (form: string) => string): Row[] {
  return ["of_size", "in_groups", "with_offset"].map((form, index) => {
    const parameters = new Array(index + 1).fill(parameter);
    return plain(`ndrange_t(${parameters.join(", ")})`, symbol(form));
  });
}

const SIZES = "const __generic size_t *";

export const enqueueBuiltins: BuiltinTable = {
  get_default_queue: [plain("queue_t()")],
  enqueue_marker: [
    plain("int(queue_t, uint, const __generic clk_event_t *, __generic clk_event_t *)"),
  ],

  create_user_event: [plain("clk_event_t()")],
  retain_event: [plain("void(clk_event_t)")],
  release_event: [plain("void(clk_event_t)")],
  is_valid_event: [plain("bool(clk_event_t)")],
  set_user_event_status: [plain("void(clk_event_t, int)")],
  capture_event_profiling_info: [plain("void(clk_event_t, int, __global void *)")],

  ndrange_1D: ranges("size_t", (form) => `__ndrange_1D_${form}`),
  ndrange_2D: ranges(SIZES, (form) => `__ndrange_${form}__2`),
  ndrange_3D: ranges(SIZES, (form) => `__ndrange_${form}__3`),
};
