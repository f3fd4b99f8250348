struct pair { int a, b; };
int twice(int x) { return 2 * x; }
kernel void k(global int *out, constant int *table, global half *halves, const int n) {
  float4 f = 0;
  int4 i = f;
  struct pair p, *q = &p;
  f.xx = f.s4 + f.xyzwx;
  f.xx = 1;
  i = i * 0.5f + (i + f);
  n = 1;
  table[0]++;
  (int)p.a = 2;
  out[f.x] = p.c + q.a + p->a + *n;
  out[1] = f.x % 2 + ~f.y + -p;
  if (f > 0) out[2] = twice(1, 2) + twice(p) + twice + thrice(1) + n(1);
  out[3] = max(1, 2u);
  out[4] = dot(p, p);
  out[5] = as_int(1.0) + halves[0] + i[4];
  f = (float4)(1, 2, 3);
  f = (char4)1 ? f : f;
  local int *l = (local int *)out;
  float *x = &f.x;
}
