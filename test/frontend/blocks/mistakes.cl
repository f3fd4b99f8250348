typedef void (^Task)(void);
Task missing;
extern Task foreign;
Task *pointer;
Task several[2];
struct Holder { Task task; };
void takes(Task task);
Task gives(void);
int (^variadic)(int, ...) = 0;
int ^plain;
clk_event_t lasting;
kernel void from_host(clk_event_t event, ndrange_t range) {}

kernel void variables(global int *out, int n) {
  Task task = ^{};
  task = ^{};
  &task;
  *task;
  sizeof(task);
  (n ? task : task)();
  task(1);
  Task wrong = ^{ return 1; };
  Task none = 0;
  __block int shared;
  static Task kept = ^{ *out = 1; };
  ^{ task(); };
  ^{ n++; };
  ^{ local int scratch; };
  ^{ if (n) return 1; return 2.0f; };
  ^int{ return; };
  ^{ return ^{}; };
  for (;;) ^{ break; };
  ^{ goto out; };
out:;
}

void enqueues(queue_t queue, ndrange_t range, local int *scratch) {
  int array[2];
  enqueue_kernel(queue, 0, range, 1);
  enqueue_kernel(queue, 0, range, ^{ return 1; });
  enqueue_kernel(queue, 0, range, ^(int x) {}, 4);
  enqueue_kernel(queue, 0, range, ^(local void *p) {});
  enqueue_kernel(queue, 0, range, ^(local void *p) {}, 1.5f);
  enqueue_kernel(1, 0, queue, ^{});
  enqueue_kernel(queue, 0, range, 1, CLK_NULL_EVENT, NULL, ^{});
  enqueue_kernel(queue, 0, range, ^{ *scratch = array[0]; });
  get_kernel_work_group_size(enqueues);
  get_kernel_preferred_work_group_size_multiple(1);
  get_kernel_sub_group_count_for_ndrange(^{});
  queue < queue;
  (ulong)queue;
}

Task again = ^{ again(); };
