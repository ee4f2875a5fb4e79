// The forms that the C dialect adds.
#include <sysy/sylib.h>
#define LAST (COUNT - 1)
#define COUNT 2 + 3

void putch(int);
int isOdd(int n);

int isEven(int n) { return n == 0 ? 1 : isOdd(n - 1); }
int isOdd(int n) { return n ? isEven(n - 1) : 0; }

int last(const int values[COUNT]) { return values[LAST]; }

int main(void) {
  int squares[COUNT], total, copy;
  for (int i = 0; i < COUNT; i = i + 1) {
    squares[i] = 0;
    if (isOdd(i)) continue;
    int i2 = i * i;
    squares[i] = i2;
  }
  putarray(COUNT, squares);
  const int top = last(squares);
  total = copy = top + 0.75;
  do {
    if ((total = total - 5) > 10) continue;
    putint(total);
    putch(32);
  } while (total > 0);
  for (;;)
    if (~(copy = copy - 1) == -4) break;
  copy > 2 ? putint(copy) : putch(63);
  putf(" %.1f\n", copy ? 1 : 2.5);
  return -2147483648 < 0;
}
