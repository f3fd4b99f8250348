void cases(int n, float f) {
  break;
  case 1: continue;
  switch (f) {}
  switch (n) { case 1 ... 3: case 2: case n: default: default: ; }
again:
again:
  return n;
}
void labels(int n) {
  goto nowhere;
  goto inside;
  n = ({ inside: 1; });
}
