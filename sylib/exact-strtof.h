/*
 * A correctly rounded strtof for Picolibc, whose own looks at only the first nine digits.
 * The number is kept in fixed point, in its own base, and halved or doubled until its bits can be read off.
 */

/* Enough decimal places for any float, and for any number halfway between two. */
enum { WHOLE_PLACES = 40, ALL_PLACES = WHOLE_PLACES + 160, LARGEST_EXPONENT = 1000000 };

struct fixed_point {
  int base, is_inexact;
  unsigned char digits[ALL_PLACES];
};

static void halve(struct fixed_point *number) {
  int rest = 0;
  for (int place = 0; place < ALL_PLACES; place++) {
    int sum = rest * number->base + number->digits[place];
    number->digits[place] = (unsigned char)(sum / 2);
    rest = sum % 2;
  }
  number->is_inexact |= rest;
}

/* Doubles the fraction, and returns the bit that leaves it. */
static int next_bit(struct fixed_point *number) {
  int carry = 0;
  for (int place = ALL_PLACES - 1; place >= WHOLE_PLACES; place--) {
    int sum = 2 * number->digits[place] + carry;
    carry = sum >= number->base;
    number->digits[place] = (unsigned char)(sum - carry * number->base);
  }
  return carry;
}

static int has_digits(const struct fixed_point *number, int places) {
  for (int place = 0; place < places; place++) {
    if (number->digits[place]) return 1;
  }
  return 0;
}

/* The bits of the float nearest to number * 2^power, which is not zero. */
static uint32_t nearest_float(struct fixed_point *number, int power) {
  for (; has_digits(number, WHOLE_PLACES); power++) halve(number);
  for (; 2 * number->digits[WHOLE_PLACES] < number->base; power--) next_bit(number);
  if (power > 128) return 0x7f800000;
  if (power < -149) return 0;
  uint32_t bits = 0;
  for (int left = power < -125 ? power + 149 : 24; left > 0; left--) bits = 2 * bits + (uint32_t)next_bit(number);
  if (next_bit(number) && (bits % 2 || number->is_inexact || has_digits(number, ALL_PLACES))) bits++;
  return power < -125 ? bits : bits + ((uint32_t)(power + 125) << 23);
}

static int digit_value(char byte) { return byte <= '9' ? byte - '0' : (byte | 0x20) - 'a' + 10; }

static float exact_strtof(const char *word, char **end) {
  float rough = strtof(word, end);
  const char *at = word + (*word == '-' || *word == '+');
  if (*end - at <= 9 || *at > '9') return rough;
  int is_hex = (at[1] | 0x20) == 'x';
  struct fixed_point number = {is_hex ? 16 : 10, 0, {0}};
  at += 2 * is_hex;
  const char *stop = at + strspn(at, is_hex ? "0123456789abcdefABCDEF." : "0123456789.");
  if (stop > *end) stop = *end;
  const char *dot = memchr(at, '.', (size_t)(stop - at));
  at += strspn(at, "0.");
  if (at >= stop) return rough;

  long exponent = stop < *end ? strtol(stop + 1, NULL, 10) : 0;
  if (exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT) return rough;
  int whole = dot ? (int)(dot - at) + (dot < at) : (int)(stop - at);
  int place = is_hex ? WHOLE_PLACES : WHOLE_PLACES - whole - (int)exponent;
  if (place < 0 || place >= ALL_PLACES) return rough;
  for (; at < stop; at++) {
    if (at == dot) continue;
    if (place < ALL_PLACES) number.digits[place++] = (unsigned char)digit_value(*at);
    else number.is_inexact |= *at != '0';
  }
  uint32_t bits = nearest_float(&number, is_hex ? 4 * whole + (int)exponent : 0) | (uint32_t)(*word == '-') << 31;
  memcpy(&rough, &bits, sizeof rough);
  return rough;
}

#define strtof exact_strtof
