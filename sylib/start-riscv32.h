/*
 * Start-up for RV32, for which distributions ship no Linux C library. Picolibc gives the string and number
 * functions; the entry point and the Linux system calls are here. Link with riscv32.ld.
 */

enum { SYS_READ = 63, SYS_WRITE = 64, SYS_EXIT_GROUP = 94, SYS_MUNMAP = 215, SYS_MMAP = 222, SYS_CLOCK_GETTIME64 = 403 };
enum { READ_AND_WRITE = 3, PRIVATE_ANONYMOUS_UNRESERVED = 0x4022, MONOTONIC_CLOCK = 1, LAST_ERROR = 4095 };
enum { BLOCK_HEADER_BYTES = 16, ABORTED_STATUS = 134 };

static const int output_is_terminal = 0;

static long system_call(long number, long first, long second, long third, long fourth) {
  register long a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third;
  register long a3 __asm__("a3") = fourth, a4 __asm__("a4") = -1, a5 __asm__("a5") = 0, a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7) : "memory");
  return a0;
}

static size_t read_input(char *bytes, size_t count) {
  long done = system_call(SYS_READ, 0, (long)bytes, (long)count, 0);
  return done < 0 ? 0 : (size_t)done;
}

static void write_bytes(int descriptor, const char *bytes, size_t count) {
  while (count > 0) {
    long done = system_call(SYS_WRITE, descriptor, (long)bytes, (long)count, 0);
    if (done < 0) return;
    bytes += done;
    count -= (size_t)done;
  }
}

static int64_t microseconds(void) {
  int64_t now[2];
  system_call(SYS_CLOCK_GETTIME64, MONOTONIC_CLOCK, (long)now, 0, 0);
  return now[0] * 1000000 + (int32_t)now[1] / 1000;
}

/* Returns null if there is no room. */
static char *map_zeros(size_t bytes) {
  uintptr_t start = (uintptr_t)system_call(SYS_MMAP, 0, (long)bytes, READ_AND_WRITE, PRIVATE_ANONYMOUS_UNRESERVED);
  return start < (uintptr_t)-LAST_ERROR ? (char *)start : NULL;
}

/*
 * Compiled code calls the next three only for arrays too large for a frame, so each block is a mapping that starts
 * with its size. They are weak because a program built by a C compiler may use the names.
 */
__attribute__((weak)) void *calloc(size_t count, size_t size) {
  uint64_t bytes = (uint64_t)count * size + BLOCK_HEADER_BYTES;
  char *block = bytes > SIZE_MAX ? NULL : map_zeros((size_t)bytes);
  if (block == NULL) return NULL;
  *(size_t *)block = (size_t)bytes;
  return block + BLOCK_HEADER_BYTES;
}

__attribute__((weak)) void free(void *address) {
  if (address == NULL) return;
  char *block = (char *)address - BLOCK_HEADER_BYTES;
  system_call(SYS_MUNMAP, (long)block, (long)*(size_t *)block, 0, 0);
}

__attribute__((weak)) void abort(void) {
  flush_output();
  for (;;) system_call(SYS_EXIT_GROUP, ABORTED_STATUS, 0, 0, 0);
}

/* The top of the largest stack that can be had, or else the top of the present one. */
__attribute__((used)) static uintptr_t large_stack(uintptr_t present) {
  for (long size = 1 << 30; size > 1 << 24; size /= 2) {
    char *stack = map_zeros((size_t)size);
    if (stack != NULL) return (uintptr_t)stack + (uintptr_t)size;
  }
  return present;
}

__attribute__((used)) static void run_main(void) {
  int status = main();
  finish();
  system_call(SYS_EXIT_GROUP, status, 0, 0, 0);
}

/* Picolibc keeps errno in thread-local storage. */
__attribute__((used, aligned(16))) static char thread_storage[256];

__asm__(".pushsection .text\n"
        ".globl _start\n"
        "_start:\n"
        "  la tp, thread_storage\n"
        "  mv a0, sp\n"
        "  call large_stack\n"
        "  mv sp, a0\n"
        "  tail run_main\n"
        ".popsection\n");
