/* A runtime on plain stdio that shares nothing with sylib: emitted assembly must link against any runtime. */
#include <stdarg.h>
#include <stdio.h>

int getint(void) {
  int value = 0;
  return scanf("%d", &value) == 1 ? value : 0;
}

int getch(void) { return getchar(); }

float getfloat(void) {
  float value = 0;
  return scanf("%a", &value) == 1 ? value : 0;
}

int getarray(int values[]) {
  int count = getint();
  for (int index = 0; index < count; index++) values[index] = getint();
  return count;
}

int getfarray(float values[]) {
  int count = getint();
  for (int index = 0; index < count; index++) values[index] = getfloat();
  return count;
}

void putint(int value) { printf("%d", value); }

void putch(int character) { putchar(character); }

void putfloat(float value) { printf("%a", value); }

void putarray(int count, const int values[]) {
  printf("%d:", count);
  for (int index = 0; index < count; index++) printf(" %d", values[index]);
  putchar('\n');
}

void putfarray(int count, const float values[]) {
  printf("%d:", count);
  for (int index = 0; index < count; index++) printf(" %a", values[index]);
  putchar('\n');
}

void putf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
}

void _sysy_starttime(int line) { fprintf(stderr, "start at %d\n", line); }

void _sysy_stoptime(int line) { fprintf(stderr, "stop at %d\n", line); }
