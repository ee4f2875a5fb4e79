/* Buffered output. It is written out when the buffer fills, before a read, at exit, and line by line on a terminal. */

enum { STREAM_BYTES = 1 << 16, NUMBER_BYTES = 32 };

struct stream {
  int descriptor;
  size_t used;
  char *bytes;
};

static char output_bytes[STREAM_BYTES];
static struct stream output = {1, 0, output_bytes};

static void flush(struct stream *stream) {
  write_bytes(stream->descriptor, stream->bytes, stream->used);
  stream->used = 0;
}

static void flush_output(void) { flush(&output); }

/* Where the next `count` bytes of output go. */
static inline char *reserve(size_t count) {
  if (output.used + count > STREAM_BYTES) flush_output();
  return output_bytes + output.used;
}

static inline void commit(const char *end) { output.used = (size_t)(end - output_bytes); }

static void put_arguments(struct stream *stream, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t room = STREAM_BYTES - stream->used;
  int length = vsnprintf(stream->bytes + stream->used, room, format, arguments);
  if (length >= 0 && (size_t)length < room) {
    stream->used += (size_t)length;
  } else if (length >= 0) {
    char text[length + 1];
    vsnprintf(text, sizeof text, format, again);
    flush(stream);
    write_bytes(stream->descriptor, text, (size_t)length);
  }
  va_end(again);
}

static void put_format(struct stream *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  put_arguments(stream, format, arguments);
  va_end(arguments);
}

static char *format_int(char *at, int value) {
  uint32_t magnitude = value < 0 ? -(uint32_t)value : (uint32_t)value;
  char digits[20] = {0};
  char *first = digits + 10;
  do *--first = (char)('0' + magnitude % 10);
  while (magnitude /= 10);
  if (value < 0) *at++ = '-';
  memcpy(at, first, 10); /* A fixed length is two moves; the caller reserved the room. */
  return at + (digits + 10 - first);
}

/* What C's %a prints for the value widened to a double, where every float is a normal number. */
static char *format_float(char *at, float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  uint32_t fraction = bits & 0x7fffff;
  int exponent = (int)(bits >> 23 & 0xff) - 127;
  if (bits >> 31) *at++ = '-';
  if (exponent == 128) return stpcpy(at, fraction ? "nan" : "inf");
  if (exponent == -127) {
    if (!fraction) return stpcpy(at, "0x0p+0");
    for (exponent++; !(fraction >> 23); exponent--) fraction <<= 1;
  }
  fraction <<= 9;
  at = stpcpy(at, fraction ? "0x1." : "0x1");
  for (; fraction; fraction <<= 4) *at++ = "0123456789abcdef"[fraction >> 28];
  return format_int(stpcpy(at, exponent < 0 ? "p" : "p+"), exponent);
}

void putint(int value) { commit(format_int(reserve(NUMBER_BYTES), value)); }

void putfloat(float value) { commit(format_float(reserve(NUMBER_BYTES), value)); }

void putch(int character) {
  *reserve(1) = (char)character;
  output.used++;
  if (output_is_terminal && character == '\n') flush_output();
}

void putarray(int count, const void *ints) {
  putint(count);
  putch(':');
  for (int index = 0; index < count; index++) {
    putch(' ');
    putint(((const int *)ints)[index]);
  }
  putch('\n');
}

void putfarray(int count, const void *floats) {
  putint(count);
  putch(':');
  for (int index = 0; index < count; index++) {
    putch(' ');
    putfloat(((const float *)floats)[index]);
  }
  putch('\n');
}

void putf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  put_arguments(&output, format, arguments);
  va_end(arguments);
  if (output_is_terminal) flush_output();
}
