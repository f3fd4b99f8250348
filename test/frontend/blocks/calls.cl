// Clang compiles these too. What it refuses, though the specification allows it, is in beyond-clang.cl.
typedef struct { char tag; int values[2]; } Pair;
typedef int (^Unary)(int);

int counter;
int (^next_count)(void) = ^{ return ++counter; };
constant Unary negate = ^(int x) { return -x; };

TEST(literals) {
  CHECK(^{ return 1; }() == 1 && ^(void) { return 2; }() == 2 && ^int { return 3.5f; }() == 3);
  CHECK(^(int x, float y) { return x * y; }(zero + 3, 0.5f) == 1.5f);
  CHECK(^long(char x) { return x; }(zero + 300) == 44);
  CHECK(sizeof(^{ return (short)1; }()) == 2 && sizeof(^(char c) { return c + c; }(1)) == 4);
  CHECK(all(^(float2 v) { return v.yx; }((float2)(zero, 1)) == (float2)(1, 0)));
  Pair pair = ^Pair(int x) { return (Pair){'a', {x, x + 1}}; }(zero + 4);
  CHECK(pair.tag == 'a' && pair.values[1] == 5);
}

TEST(captures_are_copies) {
  int factor = zero + 3;
  float4 vector = (float4)(1, 2, 3, 4);
  Pair pair = {'p', {1, 2}};
  bool flag = true;
  Unary scale = ^(int x) { return x * factor + (int)vector.z + pair.values[1] + flag; };
  factor = vector.z = pair.values[1] = 100;
  flag = false;
  CHECK(scale(2) == 12 && scale(0) == 6);
  int *pointer = &factor;
  ^{ *pointer += 1; }();
  CHECK(factor == 101);
}

TEST(captures_anew_in_each_iteration) {
  int sum = 0;
  for (int i = zero; i < 4; i++) {
    int (^square)(void) = ^{ return i * i; };
    i++;
    sum += square();
  }
  CHECK(sum == 4);
}

TEST(nesting) {
  int outer = zero + 2, shadowed = 5;
  Unary first = ^(int x) {
    int shadowed = x + 1;
    Unary second = ^(int y) { return ^{ return outer * 100 + shadowed * 10 + y; }(); };
    shadowed = 0;
    return second(x);
  };
  outer = 9;
  CHECK(first(3) == 243 && shadowed == 5);
}

TEST(program_scope) {
  static int calls;
  int before = next_count();
  CHECK(^{ return calls += negate(next_count() - before); }() == -1 && calls == -1);
}

TEST(jumps_stay_inside) {
  int total = 0;
  for (int i = 0; i < 2; i++) {
    total += ^(int n) {
      for (;; n++) {
        if (n == 1) continue;
        if (n > 2) break;
      }
      if (n == 3) goto done;
      return -1;
    done:
      return n;
    }(i + zero);
  }
  goto done;
  total = 0;
done:
  CHECK(total == 6);
}
