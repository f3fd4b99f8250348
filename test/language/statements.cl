int classify(int x) {
  int score = 0;
  switch (x) {
    case -5: return -1;
    case 0:
    case 1: score += 1;
    case 2: score += 10; break;
    default: score = 500;
    case 10 ... 20: score += 100; break;
    case 'a': { int inner = x * 2; score = inner; } break;
    case INT_MAX: score = 7;
  }
  return score;
}

int above_sign_bit(ulong x) {
  switch (x) {
    case 1: case 2: case 3: case 4: return 1;
    case 1UL << 63: return 2;
    case -1: return 3;
  }
  return 0;
}

TEST(switches) {
  CHECK(classify(zero - 5) == -1 && classify(zero) == 11 && classify(zero + 2) == 10);
  CHECK(classify(zero + 9) == 600 && classify(zero + 10) == 100 && classify(zero + 20) == 100);
  CHECK(classify(zero + 21) == 600 && classify(zero + 97) == 194 && classify(zero + INT_MAX) == 7);
  CHECK(above_sign_bit(zero + 4) == 1 && above_sign_bit(zero + (1UL << 63)) == 2);
  CHECK(above_sign_bit(zero - 1) == 3 && above_sign_bit(zero) == 0);
  switch (zero + 1) {
    int skipped = 3;
    case 1: skipped = 4; CHECK(skipped == 4);
  }
}

TEST(cases_inside_a_loop) {
  int count = 7 + zero, steps = 0, rounds = (count + 3) / 4;
  switch (count % 4) {
    case 0: do { steps++;
    case 3: steps++;
    case 2: steps++;
    case 1: steps++;
    } while (--rounds > 0);
  }
  CHECK(steps == 7);
}

TEST(loops) {
  int total = zero, i = 100;
  for (int i = 0, j = 10; i < j; i++, j--) {
    if (i == 1) continue;
    switch (i) { case 2: continue; case 3: break; }
    total += j;
  }
  CHECK(total == 23 && i == 100);
  while (1) if (++total > 30) break;
  do { if (total++ < 33) continue; break; } while (total < 100);
  do { total++; if (!zero) continue; total = 0; } while (0);
  CHECK(total == 35);
#pragma unroll 2
  for (i = 0; i < 5 + zero; i++)
#pragma nounroll
    for (int j = 0;; j++) if (j == i) { total += j; break; }
  CHECK(total == 45);
}

TEST(gotos) {
  int n = zero, visits = 0;
  if (!zero) goto middle;
top:
  visits += 10;
middle:
  visits++;
  if (++n < 3) goto top;
  CHECK(visits == 23);
  goto hidden;
  if (0) {
  hidden:
    visits = 1;
  } else {
    visits = 2;
  }
  CHECK(visits == 1);
}

TEST(constant_conditions) {
  int path = 0;
  if (0) path = 1; else if (zero) path = 2; else if (2 > 1) path = 3; else path = 4;
  CHECK(path == 3);
  if (!zero) path = 5; else if (0) path = 6;
  if (zero) path = 7; else if (0 && zero) path = 8;
  CHECK(path == 5);
  if (!zero) if (zero) path = 9; else path = 10;
  CHECK(path == 10 && (zero ? 1 : 0 ? 2 : zero + 1 ? report[0] * 0 + 3 : 4) == 3);
}

#define LARGER(a, b) ({ __typeof__(a) x_ = (a); __typeof__(b) y_ = (b); x_ > y_ ? x_ : y_; })

int first_even(int from) {
  for (;; from++) from += ({ if (from % 2 == 0) return from; 0; });
}

TEST(gnu_forms) {
  int n = zero;
  CHECK(LARGER(++n, 0.5f) == 1 && n == 1 && first_even(zero + 3) == 4);
  CHECK((n++ ?: 9) == 1 && n == 2 && (zero ?: 9) == 9 && __builtin_expect(n, 0) == 2);
}

typedef int number;

TEST(scopes) {
  number x = 1;
  {
    float number = 2.5f, x = number * 2;
    struct local_type { int a; } first = {1};
    { struct local_type { char a[9]; }; CHECK(sizeof(struct local_type) == 9); }
    CHECK(x == 5 && sizeof(first) == 4);
  }
  int step = 2, length = 3, size = sizeof(size);
  CHECK(x == 1 && step * length == 6 && size == 4);
}
