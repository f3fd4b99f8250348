// The specification's "Address Space Qualifier Functions". The front end provides to_global and its
// kin, whose result has the argument's type.

uint __get_fence(const volatile __generic void *p)
{
    return to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
