/*
 * Buffered input that behaves as scanf's %d, %a and %c do. A number that is missing reads as 0.
 * A zero byte follows the buffered text, so scanning a number needs no bounds check.
 */

enum { INPUT_BYTES = 1 << 16 };

static char input_bytes[INPUT_BYTES + 16];
static char *cursor = input_bytes, *input_end = input_bytes;
/* Every word that starts before this point is wholly in the buffer. */
static char *whole_words_end = input_bytes;

static inline int is_space(char byte) { return byte == ' ' || (unsigned char)(byte - '\t') < 5; }
static inline int is_digit(char byte) { return (unsigned char)(byte - '0') < 10; }

/* Keeps the unread text and adds to it. Returns 0 if nothing more came. */
static int refill(void) {
  size_t kept = (size_t)(input_end - cursor);
  memmove(input_bytes, cursor, kept);
  flush_output(); /* A prompt must be out before we wait for the answer. */
  size_t added = read_input(input_bytes + kept, INPUT_BYTES - kept);
  cursor = input_bytes;
  input_end = whole_words_end = input_bytes + kept + added;
  *input_end = 0;
  while (added && whole_words_end > cursor && !is_space(whole_words_end[-1])) whole_words_end--;
  return added != 0;
}

/* Skips white space, and has the word after it wholly in the buffer. */
static inline const char *next_word(void) {
  char *at;
  do {
    for (at = cursor; is_space(*at);) at++;
    cursor = at;
  } while (__builtin_expect(at >= whole_words_end, 0) && refill());
  return cursor;
}

/* Reads up to eight digits with no branch on their number. All targets are little-endian. */
static inline const char *leading_digits(const char *at, uint32_t *value) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  word ^= 0x3030303030303030u;
  uint64_t others = ((word + 0x7676767676767676u) | word) & 0x8080808080808080u;
  int count = others ? __builtin_ctzll(others) / 8 : 8;
  word = count ? word << (64 - 8 * count) : 0;
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffu;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffu;
  *value = (uint32_t)(word * 10000 + (word >> 32));
  return at + count;
}

static inline int read_int(void) {
  const char *at = next_word();
  int negative = *at == '-';
  uint32_t value;
  at = leading_digits(at + (negative | (*at == '+')), &value);
  while (is_digit(*at)) value = value * 10 + (uint32_t)(*at++ - '0');
  cursor = (char *)at;
  return (int)(negative ? -value : value);
}

int getint(void) { return read_int(); }

static inline int hex_digit(char byte) {
  if (is_digit(byte)) return byte - '0';
  return (unsigned char)(byte - 'a') < 6 ? byte - 'a' + 10 : -1;
}

/* The form that %a prints is exact in a double, so one conversion rounds it. strtof takes all other forms. */
float getfloat(void) {
  const char *word = next_word(), *at = word + (*word == '-');
  if (at[0] != '0' || at[1] != 'x' || !is_digit(at[2])) return strtof(word, &cursor);
  int64_t mantissa = at[2] - '0';
  int places = 0;
  at += 3;
  if (*at == '.') {
    for (at++; places < 12 && hex_digit(*at) >= 0; places++) mantissa = mantissa * 16 + hex_digit(*at++);
  }
  if (at[0] != 'p' || (at[1] != '+' && at[1] != '-') || !is_digit(at[2])) return strtof(word, &cursor);
  uint32_t power;
  const char *end = leading_digits(at + 2, &power);
  if (power > 900 || is_digit(*end)) return strtof(word, &cursor);
  uint64_t scale_bits = (uint64_t)(1023 + (at[1] == '-' ? -(int)power : (int)power) - 4 * places) << 52;
  double scale;
  memcpy(&scale, &scale_bits, sizeof scale);
  cursor = (char *)end;
  return (float)((double)mantissa * (*word == '-' ? -scale : scale));
}

int getch(void) { return cursor < input_end || refill() ? (unsigned char)*cursor++ : -1; }

int getarray(void *ints) {
  int count = getint();
  for (int index = 0; index < count; index++) ((int *)ints)[index] = read_int();
  return count;
}

int getfarray(void *floats) {
  int count = getint();
  for (int index = 0; index < count; index++) ((float *)floats)[index] = getfloat();
  return count;
}
