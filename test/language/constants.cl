constant int count = 2 + 1;
constant int primes[] = {2, 3, 5, count * 2 + 1};
constant int *constant middle = &primes[1] + 1;
constant char *constant names[] = {"zero", "o" "ne", 0};
constant float4 weights[2] = {(float4)(1, 2, 3, 4) * 0.5f, (float4)(1.0f / 4)};
constant struct entry { char key; double value; constant struct entry *next; } entries[] = {
  {'a', 1.5, entries + 1},
  {.value = -2, .key = 'b'},
};
extern constant short later[];
static constant ulong mixed = (1UL << 40 | 7) + (sizeof(primes) > 8 ? 1 : 2) + (0 && 1);
constant bool flags[] = {2, 0, !0};

TEST(program_scope) {
  CHECK(primes[zero + 3] == 7 && sizeof(primes) == 16 && *middle == 5 && middle[zero - 2] == 2);
  CHECK(names[zero + 1][2] == 'e' && names[0][4] == 0 && !names[zero + 2]);
  CHECK(weights[zero].w == 2 && weights[1].x == 0.25f);
  CHECK(entries[zero].next->value == -2 && entries->next->key == 'b' && !entries[1].next);
  CHECK(later[zero + 1] == -4 && mixed == 0x10000000008 && flags[zero] + flags[zero + 2] == 2);
  CHECK(*(&count + zero) == 3);
}

constant short later[2] = {3, -4};

TEST(kernel_scope) {
  constant uchar table[] = {9, 8, 7};
  const int length = count + 1;
  local int shared[length];
  local int single;
  single = 5;
  shared[zero + 3] = table[zero + 2] + single;
  CHECK(shared[3] == 12 && sizeof(shared) == 16 && *&length == 4);
}

TEST(strings) {
  CHECK(sizeof("a\0b") == 4 && "a\tb"[zero + 1] == 9 && "\x41\102"[1] == 'B' && "\1234"[1] == '4');
  CHECK(sizeof("é") == 3 && (uchar)"\u00e9"[zero] == 0xc3 && "\\\""[1] == '"');
  CHECK(sizeof(__func__) == sizeof("test_strings") && __func__[zero + 5] == 's');
}

_Static_assert(sizeof(long) == 8 && (uchar)-1 == 255 && -7 / 2 == -3, "integer constants");
