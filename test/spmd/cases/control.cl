// Lanes that part and meet again.
CASE(uniform_inside_divergent) {
  uint x = 1;
  if (in[id] & 1) {
    for (int i = 0; i < n % 6; i++) x = x * 3 + (i & 1 ? in[i] : id);
    if (n & 1) out[id + 300] = x;
  }
  out[id] = x;
}
CASE(leaves_at_different_times) {
  int i = 0, j = 0;
  for (; i < n; i++)
    for (j = 0; j < 4; j++)
      if (in[id + i + j] % 11 == 0) goto found;
found:
  out[id] = 100 * i + j;
}
CASE(no_lane_loads) { if (id > 100000) out[0] = in[1000000000] / (n - n); out[id + 1] = 1; }
CASE(divides_where_safe) { uint d = in[id] % 3; if (d) out[id] = in[id + 1] / d + (int)in[id + 2] % (int)d; }
CASE(one_lane_stores) { if (id == n) out[0] = in[id]; }
CASE(two_guards) { if (id < 3) return; if (in[0] == 0) return; if (id < n) out[id] = 1; else out[id] = 2; }
CASE(store_before_guard) { out[id] += 5; if (id < n) out[id] *= 3; }
CASE(counts) { atomic_add(out, in[id] & 15); if (id & 1) atomic_inc(out + 1); atomic_max(out + 2 + in[id] % 4, id); }
CASE(tree_sum) {
  local uint sums[128];
  int l = get_local_id(0), size = get_local_size(0);
  sums[l] = in[id];
  for (int step = 1; step < size; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l % (2 * step) == 0 && l + step < size) sums[l] += sums[l + step];
  }
  if (l == 0) out[get_group_id(0)] = sums[0];
}
CASE(barrier_under_loaded_condition) {
  local uint shared[128];
  int l = get_local_id(0);
  bool odd = in[id] & 1;
  for (uint round = 0; round < 1 + in[get_group_id(0)] % 3; round++) {
    shared[l] = in[id] + round;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (odd) out[id] += shared[get_local_size(0) - 1 - l];
    if (in[round] & 1) barrier(CLK_LOCAL_MEM_FENCE);
    else barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  }
}
CASE(guard_with_negated_id) { int l = get_local_id(0); if (-l + (int)n % 50 >= 0) out[id] = l + 1; }
CASE(negated_guard_that_none_pass) { int l = get_local_id(0); out[id] = 1; if (-l - (int)n >= 0) out[id] = 2; }
CASE(optional_barriers_two_loops_deep) {
  for (int choice = 0; choice < n % 73; choice++)
    for (int turn = 0; turn < n % 5; turn++) {
      atomic_inc(out + id);
      if (choice & 1) barrier(CLK_GLOBAL_MEM_FENCE);
      if (choice & 2) barrier(CLK_GLOBAL_MEM_FENCE);
      atomic_add(out + id, 64 * get_local_id(0));
    }
  if (n & 1) barrier(CLK_GLOBAL_MEM_FENCE);
  out[id] *= 3;
}
