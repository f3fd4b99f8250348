/**
 * How the builtin library describes a function to a front end.
 *
 * The library is OpenCL C, compiled one definition at a time as programs need it. Its own names
 * begin with `__`. Besides those and the public builtins, its code may call intrinsics, each of
 * which is one IR instruction on scalars:
 *
 * | Intrinsic | Instruction |
 * |---|---|
 * | `__ir_OP(a, ...)` | An integer or float unary, binary or ternary operation of `ops.ts`. Operands are not promoted: all take the first one's type, and so does the result. |
 * | `__ir_atomic_OP(p, ...)` | `atomic`, in the type that `p` points to (`float` for `xchg` too). |
 * | `__ir_QUERY(dimension)` | `workitem`, as `size_t`: `__ir_global_id(0)`. |
 * | `__ir_work_dim()`, `__ir_barrier()`, `__ir_fence()` | As named. |
 * | `__ir_arguments()` | The argument block, as `__constant uchar *`. |
 * | `__ir_fence_KIND()` | `fence`, of one of the `fenceKinds`. |
 * | `__ir_sub_group_OP(...)` | `subgroup`, with `uint` for its `i32`. |
 * | `__ir_select(condition, a, b)` | `select`, in the type of `a`. |
 * | `__ir_image_descriptor(image)` | The image's descriptor, as `__constant uchar *`. |
 * | `__ir_sampler_bits(sampler)` | The sampler, as `uint`. |
 *
 * Library code is compiled with contraction off. The front end itself provides `as_TYPE`,
 * `vec_step` and `printf`.
 */
export interface Overload {
  /** Types as OpenCL C writes them: `float4`, `const __global half *`, `__read_only image2d_t`. */
  result: string;
  params: string[];
  /** The library function that does the work. */
  symbol: string;
  /**
   * The function is scalar, and is called once for each component of the result. A vector argument
   * gives its component, a scalar is repeated, and a pointer to a vector gives its component's
   * address. Otherwise the function has exactly this overload's types.
   */
  perComponent: boolean;
}
