TEST(arrays_are_captured_by_address) {
  int numbers[3] = {1, 2, 3};
  int (^sum)(void) = ^{ return numbers[0] + ^{ return numbers[zero + 2]++; }(); };
  numbers[0] = 10;
  CHECK(sum() == 13 && numbers[2] == 4);
}

TEST(constants_stay_constant) {
  const int length = 3;
  CHECK(^{ char text[length]; return sizeof(text) + *&length; }() == 6);
}

TEST(other_names) {
  int x = zero + 1;
  int (^first)(void) = ^{ return x; };
  x++;
  int (^second)(void) = first, (^third)(void) = (x++, ^{ return x; });
  static int (^lasting)(int) = ^(int y) { return y + 1; };
  CHECK(second() == 1 && (third)() == 3 && ^{ return lasting(x); }() == 4);
}

TEST(a_jump_passes_a_literal) {
  int x = zero + 7;
  switch (x) {
    case 0:;
      int (^skipped)(void) = ^{ return x; };
    default:
      if (x == 0) x = skipped();
  }
  CHECK(x == 7);
}

TEST(handles) {
  clk_event_t events[2] = {CLK_NULL_EVENT, CLK_NULL_EVENT};
  queue_t queue = CLK_NULL_QUEUE;
  CHECK(events[zero] == events[1] && !(events[0] != CLK_NULL_EVENT) && CLK_NULL_QUEUE == queue);
}
