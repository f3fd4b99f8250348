// Each kernel runs in groups of 16, and execution.test.ts says what it must leave in `out`.
#define CASE(name) kernel void name(global int *out)
#define ID ((int)get_global_id(0))
#define LOCAL_ID ((int)get_local_id(0))

int space_of(const void *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
void add_to(int *p, int amount) { *p += amount; }

CASE(one_space_at_a_time)
{
    local int shared[16];
    int own = 1;
    shared[LOCAL_ID] = 20;
    add_to(&own, ID);
    add_to(shared + LOCAL_ID, own);
    add_to(out + ID, shared[LOCAL_ID]);
    out[ID] += 1000 * (space_of(out) + 10 * space_of(shared) + 100 * space_of(&own));
    out[ID] += space_of(NULL) + space_of((local int *)0);
}

CASE(spaces_differ_by_work_item)
{
    local int shared[16];
    int own[3] = {7, 8, 9};
    shared[LOCAL_ID] = 30;
    out[ID] = 50;
    int *p = ID % 3 == 0 ? &own[ID % 2] : ID % 3 == 1 ? &shared[LOCAL_ID] : &out[ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    *p += ID;
    out[ID] += own[0] + own[1] + shared[LOCAL_ID] + 1000 * space_of(p);
    out[ID] += 10000 * (get_fence(p) == CLK_LOCAL_MEM_FENCE && p == &shared[LOCAL_ID]);
}

CASE(pointers_kept_in_memory)
{
    local int shared[16];
    local int *local named[16];
    int *local table[16];
    int own = 1;
    shared[LOCAL_ID] = 100 + ID;
    table[LOCAL_ID] = &shared[LOCAL_ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    int *volatile mine = &own;
    named[LOCAL_ID] = (local int *)table[LOCAL_ID ^ 1];
    *mine += *table[LOCAL_ID ^ 1] + *named[LOCAL_ID];
    out[ID] = own + 1000 * (table[LOCAL_ID] - shared);
}

CASE(pointers_through_integers)
{
    int own[8] = {0};
    int *aligned = (int *)(((uintptr_t)(own + 1) + 15) & ~15);
    aligned[ID % 4] = ID;
    private int *again = (private int *)(uintptr_t)aligned;
    out[ID] = own[4 + ID % 4] + again[ID % 4] + 1000 * space_of(aligned);
    out[ID] += (size_t)&((local int2 *)0)[1] - 8;
}

CASE(builtins_take_generic_pointers)
{
    local float shared[32];
    float own[2];
    float *p = ID % 2 ? own : shared + 2 * LOCAL_ID;
    vstore2((float2)(ID, 0), 0, p);
    float part = fract(ID + 0.5f, p + 1);
    float2 both = vload2(0, p);
    out[ID] = both.x + both.y + 2 * part;
}

typedef struct Node {
    struct Node *next;
    int value;
} Node;

Node nodes[3] = {{&nodes[2], 1}, {NULL, 20}, {nodes + 1, 300}};
int *literal = (int[]){4, 5};
global int *constant fixed = &nodes[1].value;
const int squares[] = {0, 1, 4, 9};
int tentative;
int tentative = 6000;
int cells[64];

CASE(variables_have_initializers)
{
    int sum = 0;
    for (Node *node = nodes; node; node = node->next) sum += node->value;
    cells[ID] += ID;
    out[ID] = sum + literal[1] + *fixed + squares[ID % 4] + tentative + cells[ID];
}

CASE(atomics_in_either_space)
{
    static atomic_long total = ATOMIC_VAR_INIT(1L << 40);
    local atomic_int count;
    local atomic_float real;
    if (LOCAL_ID == 0) {
        atomic_init(&count, 0);
        atomic_store(&real, 2.0f);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    atomic_int *p = ID % 2 ? &count : (global atomic_int *)out + ID;
    atomic_fetch_add_explicit(p, 3, memory_order_acq_rel, memory_scope_work_group);
    atomic_fetch_max_explicit(p, 2, memory_order_release);
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    float expected = 1.0f;
    out[ID] += 100 * atomic_load(&count) + atomic_compare_exchange_strong(&real, &expected, 5.0f);
    out[ID] += 10 * expected + 10000 * (atomic_fetch_add(&total, 1) >> 40);
}

CASE(lock)
{
    static atomic_flag held = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set_explicit(&held, memory_order_acquire));
    out[ID % 2] += 1;
    atomic_flag_clear_explicit(&held, memory_order_release);
}

CASE(turns)
{
    local atomic_int next, serving;
    local int sum;
    if (LOCAL_ID == 0) {
        atomic_init(&next, 0);
        atomic_init(&serving, 0);
        sum = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int ticket = atomic_fetch_add(&next, 1);
    while (atomic_load_explicit(&serving, memory_order_acquire, memory_scope_work_group) != ticket);
    sum += LOCAL_ID;
    atomic_store_explicit(&serving, ticket + 1, memory_order_release, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = sum;
}

CASE(group_shapes)
{
    local int ids[1024];
    int count = get_local_size(0) * get_local_size(1) * get_local_size(2);
    ids[get_local_linear_id()] = get_global_linear_id();
    barrier(CLK_LOCAL_MEM_FENCE);
    global int *row = out + 4 * get_global_linear_id();
    row[0] = ids[count - 1 - get_local_linear_id()];
    for (int d = 0; d < 3; d++) {
        row[1] = 100 * row[1] + get_local_size(d);
        row[2] = 100 * row[2] + get_enqueued_local_size(d);
        row[3] = 100 * row[3] + 10 * get_num_groups(d) + get_group_id(d);
    }
}
