typedef struct { char tag; int value; short tail; } padded;
struct __attribute__((packed)) tight { char tag; int value; long values[2]; };
struct spaced { char a; char b __attribute__((aligned(16))); float3 c; } __attribute__((aligned(64)));
#pragma pack(push, 2)
struct halved { char a; long b; };
#pragma pack(pop)
struct open_ended { short count; long items[]; };

TEST(layout) {
  CHECK(sizeof(padded) == 12 && __builtin_offsetof(padded, tail) == 8);
  CHECK(sizeof(struct tight) == 21 && __builtin_offsetof(struct tight, values[1]) == 13);
  CHECK(sizeof(struct spaced) == 64 && (size_t) & ((struct spaced *)0)->c == 32);
  CHECK(sizeof(struct halved) == 10 && sizeof(struct open_ended) == 8);
  CHECK(sizeof(union { char a[5]; int b; }) == 8 && sizeof(int[2][3]) == 24);
  struct tight t[2] = {{1, 2, {3, 4}}};
  t[1] = t[zero];
  t[1].values[zero + 1] += t[0].value;
  CHECK(t[1].values[1] == 6 && t[1].values[0] == 3);
  char aligned[3] __attribute__((aligned(64)));
  CHECK((size_t)aligned % 64 == 0);
}

typedef struct { int x, y; } point;
typedef struct { point corners[2]; float weight; char name[4]; } box;

TEST(initializers) {
  box elided = {1, 2, 3, 4 + zero, 0.5f, "ab"};
  CHECK(elided.corners[1].y == 4 && elided.weight == 0.5f && elided.name[1] == 'b' && !elided.name[3]);
  box named = {.corners[1].x = 7, 8, 9, .corners[0] = {.y = 2}};
  CHECK(named.corners[0].x == 0 && named.corners[0].y == 2 && named.corners[1].y == 8 && named.weight == 9);
  int sparse[] = {[4] = 1, 2, [1] = 3};
  CHECK(sizeof(sparse) == 24 && sparse[zero] == 0 && sparse[1] == 3 && sparse[5] == 2);
  point p = {5, 6}, from_values[] = {p, 7, 8, {9}};
  CHECK(sizeof(from_values) == 24 && from_values[0].y == 6 && from_values[1].x == 7 && from_values[2].y == 0);
  char exact[2] = "hi", words[][3] = {"a", {"bc"}};
  CHECK(exact[1] == 'i' && sizeof(words) == 6 && words[1][1] == 'c' && words[0][2] == 0);
  int scalar = {3};
  uint4 splats[3] = {1, (uint4)(1, 2, 3, 4)};
  CHECK(scalar == 3 && splats[0].w == 1 && splats[1].w == 4 && splats[2].x == 0);
}

TEST(clearing) {
  for (int round = 0; round < 2; round++) {
    long big[200] = {[150] = 1};
    box boxes[30] = {};
    int small[4] = {round};
    CHECK(big[199 + zero] == 0 && big[150] == 1 && boxes[29].name[3] == 0 && small[3] == 0);
    big[199] = boxes[29].name[3] = small[3] = 5;
  }
}

typedef struct { uchar bytes[300]; point nested[3][40]; } large;

point flipped(point p) {
  int x = p.x;
  p.x = p.y;
  p.y = x;
  return p;
}

large marked(large l) {
  l.nested[2][39].y++;
  return l;
}

box make_box(int x) { return (box){{{x, x + 1}}, .name = "box"}; }

TEST(copying) {
  point p = {1 + zero, 2}, q = flipped(p);
  CHECK(p.x == 1 && q.x == 2 && flipped(flipped(p)).y == 2);
  p = flipped(p);
  q = (point){q.y, q.x};
  CHECK(p.x == 2 && p.y == 1 && q.x == 1 && q.y == 2);
  CHECK((zero ? p : q).x == 1 && (p = q).y == 2 && (zero, p).x == 1);
  large a = {{[299] = 9}}, b = marked(marked(a));
  CHECK(b.bytes[299] == 9 && b.nested[2][39].y == 2 && a.nested[2][39].y == 0);
  CHECK(make_box(4).corners[zero].y == 5 && make_box(0).name[2] == 'x');
}

typedef union { uchar first; float real; uint bits; uchar bytes[6]; } blend;
typedef struct { int kind; union { struct { short low, high; }; int both; }; } tagged;

TEST(unions) {
  blend b = {.real = 1 + zero}, first = {7};
  CHECK(b.bits == 0x3f800000 && b.bytes[3] == 0x3f && first.bytes[0] == 7);
  b.bytes[5] = 3;
  first = b;
  CHECK(first.bytes[5] == 3 && first.real == 1);
  tagged t = {1, .high = 2}, positional = {1, 3, 4};
  CHECK(t.both == 0x20000 && positional.both == 0x40003);
}

struct node { struct node *next; int value; };

int sum(const int *values, int count) {
  int total = 0;
  for (const int *end = values + count; values != end;) total += *values++;
  return total;
}

int corner(int rows[][3]) { return rows[1][2]; }

TEST(pointers) {
  int grid[2][3] = {1, 2, 3, 4, 5, 6}, (*row)[3] = grid + 1, *cell = &grid[1][1];
  CHECK((*row)[0] == 4 && cell[-1] == 4 && 1 [cell] == 6 && cell - grid[1] == 1 && corner(grid) == 6);
  CHECK(*(cell - (1u + zero)) == 4 && cell > *row && row - grid == 1 && sizeof(*row) == 12);
  struct node last = {0, 2}, head = {&last, 1}, *n = &head, **link = &n;
  CHECK((*link)->next->value == 2 && !n->next->next && n->next != NULL);
  CHECK(sum((private int[]){1, 2, zero + 3}, 3) == 6 && *&(int){8} == 8);
  CHECK(*(int *)((char *)(void *)cell + 4) == 6 && *(int *)((size_t)cell - 4) == 4);
  global int *maybe = zero ? report : 0;
  CHECK(maybe == 0);
}

TEST(private_tables) {
  const int fixed[] = {2, 3, 5, 7};
  point corners[2] = {{1, 2}, {3, 4}};
  int changed[2] = {1, 2}, escaped[2] = {1, 2}, *alias = escaped;
  changed[zero] = 9;
  alias[1] = 8;
  CHECK(fixed[zero + 3] == 7 && flipped(corners[zero + 1]).x == 4);
  CHECK(changed[zero] == 9 && escaped[zero + 1] == 8);
}
