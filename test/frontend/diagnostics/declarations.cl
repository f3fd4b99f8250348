const int at_program_scope = 1;
constant int uninitialized;
int helper(void);
constant int not_constant = helper();
float helper(void);
struct bits { int flag : 1; int flag; struct bits inner; };
union bits other(void);
int ping(int n);
int pong(int n) { return ping(n); }
int ping(int n) { local int shared; return pong(n); }
int ping(int n) { return; }
void log_all(int first, ...);
kernel int k(int *out, bool flag, global int n, read_write image2d_t image, half h) {
  int sized[n], negative[-1], twice, twice;
  int length = 4, variable[length];
  static int counter;
  local int preset = 1;
  int (*callback)(int);
  struct unknown value;
  int pair[2] = {[2] = 1};
  int copy[2] = pair;
  char odd __attribute__((aligned(3)));
  _Static_assert(sizeof(int) == 2, "int is 16 bits");
}
