// Blocks that are enqueued, in the forms that Clang's SPIR-V can have too.
#define ENQUEUE(range, ...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, __VA_ARGS__)

typedef struct { char tag; float4 place; union { short small; long large; } size; } Item;

kernel void captures(global int *out, read_only image2d_t image, sampler_t sampler, queue_t queue) {
  Item item = {'i', (float4)(1, 2, 3, 4), {.large = 5L << 32}};
  char byte = -3;
  bool flag = out[0] == 0;
  double3 triple = (double3)(6, 7, 8);
  int *anywhere = out + 8;
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{
    vstore4((int4)(item.tag, item.place.w, item.size.large >> 32, byte), 0, out);
    vstore2((int2)(flag, triple.z), 2, out);
    out[6] = read_imagei(image, sampler, (int2)(9, 0)).x;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{
      out[7] = read_imagei(image, (int2)(0, 0)).x + item.place.y;
      *anywhere = 9;
    });
  });
  item.tag = byte = 0;
}

kernel void in_groups(global int *out) {
  size_t offset[2] = {10, 20}, size[2] = {4, 2}, group[2] = {2, 2};
  void (^reverse)(local void *, local void *) = ^(local void *first, local void *second) {
    local int *xs = first;
    local long *ys = second;
    size_t at = get_local_linear_id();
    xs[at] = get_global_id(0);
    ys[at] = get_global_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_linear_id()] = 100 * xs[3 - at] + ys[3 - at];
  };
  ENQUEUE(ndrange_2D(offset, size, group), reverse, 4 * sizeof(int), 32u);
}

kernel void append(global int *out, int digit) { *out = 10 * *out + digit; }

kernel void in_order(global int *out) {
  clk_event_t gate = create_user_event(), first = CLK_NULL_EVENT, marker, last;
  out[1] = first == CLK_NULL_EVENT && !is_valid_event(first);
  ENQUEUE(ndrange_1D(1), 1, &gate, &first, ^{ append(out, 2); });
  enqueue_marker(get_default_queue(), 1, &first, &marker);
  ENQUEUE(ndrange_1D(1), 1, &marker, &last, ^(local void *unused) { append(out, 3); }, 1u);
  capture_event_profiling_info(last, CLK_PROFILING_COMMAND_EXEC_TIME, out + 4);
  retain_event(gate);
  ENQUEUE(ndrange_1D(1), ^{
    append(out, 1);
    set_user_event_status(gate, CL_COMPLETE);
    release_event(gate);
  });
  out[2] = first != CLK_NULL_EVENT && is_valid_event(first);
  release_event(gate);
  release_event(first);
  release_event(marker);
  release_event(last);
}

global int *global target;
void (^const finish)(void) = ^{ target[1] = -1; };

kernel void count_down(global int *out, int left) {
  *out += left;
  target = out;
  if (left > 0) ENQUEUE(ndrange_1D(1), ^{ count_down(out, left - 1); });
  else ENQUEUE(ndrange_1D(1), finish);
}

kernel void queries(global int *out) {
  void (^child)(void) = ^{ out[4] = get_num_sub_groups(); out[5] = get_max_sub_group_size(); };
  ndrange_t range = ndrange_1D(80, 40);
  out[0] = get_kernel_work_group_size(child);
  out[1] = get_kernel_preferred_work_group_size_multiple(^(local void *scratch) {}) > 0;
  out[2] = get_kernel_sub_group_count_for_ndrange(range, child);
  out[3] = get_kernel_max_sub_group_size_for_ndrange(range, child);
  ENQUEUE(range, child);
}

kernel void depths(read_only image2d_depth_t from, write_only image2d_array_depth_t to) {
  const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
  write_imagef(to, (int4)(0, 0, 0, 0), read_imagef(from, (int2)(1, 0)));
  write_imagef(to, (int4)(0, 0, 1, 0), read_imagef(from, linear, (float2)(2, 0.5f)));
  write_imagef(to, (int4)(0, 0, 2, 0), (float)(10 * get_image_dim(from).x + get_image_array_size(to)));
}
