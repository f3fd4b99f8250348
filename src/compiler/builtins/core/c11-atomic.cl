// The atomic functions that OpenCL C 3.0 takes from C11: relaxed accesses between fences. Orders
// and scopes are constants in nearly every call, so that only the fences it needs are left.

// Only a CPU shares atomics with the host, and its fences reach all of its cores anyway.
bool __spans_device(int scope)
{
    return scope == memory_scope_device || scope == memory_scope_all_devices;
}

void __ordered_fence(int order, int scope)
{
    if (order == memory_order_relaxed)
        return;
    if (order == memory_order_seq_cst)
        __spans_device(scope) ? __ir_fence_seq_cst() : __ir_fence_group_seq_cst();
    else
        __spans_device(scope) ? __ir_fence_acq_rel() : __ir_fence_group_acq_rel();
}

// Every sequentially consistent access follows a fence of that order, as PTX's model has it.
void __fence_before(int order, int scope)
{
    if (order == memory_order_seq_cst && __spans_device(scope))
        __ir_fence_leading_seq_cst();
    else if (order != memory_order_acquire)
        __ordered_fence(order, scope);
}

void __fence_after(int order, int scope)
{
    if (order != memory_order_relaxed && order != memory_order_release)
        __ordered_fence(memory_order_acquire, scope);
}

void __atomic_work_item_fence(uint flags, int order, int scope) { __ordered_fence(order, scope); }

void __scoped_barrier(uint flags, int scope)
{
    if (__spans_device(scope))
        __ir_fence_acq_rel();
    __ir_barrier();
    if (__spans_device(scope))
        __ir_fence_acq_rel();
}

void __atomic_init__T__A(volatile __A T *p, T value) { *p = value; }

T __atomic_load__scoped__T__A(volatile __A T *p, int order, int scope)
{
    __fence_before(order, scope);
    T value = *p;
    __fence_after(order, scope);
    return value;
}

void __atomic_store__scoped__T__A(volatile __A T *p, T value, int order, int scope)
{
    __fence_before(order, scope);
    *p = value;
}

T __atomic_update__W__scoped__T__A(volatile __A T *p, T operand, int order, int scope)
{
    __fence_before(order, scope);
    T old = __atomic__W__T__A(p, operand);
    __fence_after(order, scope);
    return old;
}

// Floating-point values are compared by their bits.
bool __atomic_compare_exchange__A2__scoped__T__A(
    volatile __A T *p, __A2 T *expected, T desired, int success, int failure, int scope)
{
    T_UNSIGNED wanted = as_T_UNSIGNED(*expected);
    __fence_before(failure == memory_order_seq_cst ? failure : success, scope);
    T_UNSIGNED found =
        __ir_atomic_cmpxchg((volatile __A T_UNSIGNED *)p, wanted, as_T_UNSIGNED(desired));
    __fence_after(failure == memory_order_relaxed ? success : failure, scope);
    if (found != wanted)
        *expected = as_T(found);
    return found == wanted;
}

bool __atomic_test_and_set__scoped__T__A(volatile __A T *p, int order, int scope)
{
    return __atomic_update__xchg__scoped__T__A(p, 1, order, scope) != 0;
}

void __atomic_clear__scoped__T__A(volatile __A T *p, int order, int scope)
{
    __atomic_store__scoped__T__A(p, 0, order, scope);
}

// The forms that leave out the scope, and those that leave out the order too.

T __atomic_load__ordered__T__A(volatile __A T *p, int order)
{
    return __atomic_load__scoped__T__A(p, order, memory_scope_device);
}

T __atomic_load__plain__T__A(volatile __A T *p)
{
    return __atomic_load__ordered__T__A(p, memory_order_seq_cst);
}

void __atomic_store__ordered__T__A(volatile __A T *p, T value, int order)
{
    __atomic_store__scoped__T__A(p, value, order, memory_scope_device);
}

void __atomic_store__plain__T__A(volatile __A T *p, T value)
{
    __atomic_store__ordered__T__A(p, value, memory_order_seq_cst);
}

T __atomic_update__W__ordered__T__A(volatile __A T *p, T operand, int order)
{
    return __atomic_update__W__scoped__T__A(p, operand, order, memory_scope_device);
}

T __atomic_update__W__plain__T__A(volatile __A T *p, T operand)
{
    return __atomic_update__W__ordered__T__A(p, operand, memory_order_seq_cst);
}

bool __atomic_compare_exchange__A2__ordered__T__A(
    volatile __A T *p, __A2 T *expected, T desired, int success, int failure)
{
    return __atomic_compare_exchange__A2__scoped__T__A(
        p, expected, desired, success, failure, memory_scope_device);
}

bool __atomic_compare_exchange__A2__plain__T__A(volatile __A T *p, __A2 T *expected, T desired)
{
    return __atomic_compare_exchange__A2__ordered__T__A(
        p, expected, desired, memory_order_seq_cst, memory_order_seq_cst);
}

bool __atomic_test_and_set__ordered__T__A(volatile __A T *p, int order)
{
    return __atomic_test_and_set__scoped__T__A(p, order, memory_scope_device);
}

bool __atomic_test_and_set__plain__T__A(volatile __A T *p)
{
    return __atomic_test_and_set__ordered__T__A(p, memory_order_seq_cst);
}

void __atomic_clear__ordered__T__A(volatile __A T *p, int order)
{
    __atomic_clear__scoped__T__A(p, order, memory_scope_device);
}

void __atomic_clear__plain__T__A(volatile __A T *p)
{
    __atomic_clear__ordered__T__A(p, memory_order_seq_cst);
}
