struct pair { int a b; int c; };
flaot scale(flaot x) { return x * 2; }
int broken(int a, { return a; }
kernel void k(global int *out) {
  int a = 1
  int b = (a + ;
  for (int i = 0; i < ; i++) { out[i] = 0; }
  if (a > ) { a = 1; } else { a = 2; }
  int list[2] = {1 2};
  out[0] = a @ b;
  out[1] = 08 + 1f + 0x1.8 + 99999999999999999999 + '';
  long double wide;
  out[2] = missing + missing + scale(a);
  goto ;
}
}
