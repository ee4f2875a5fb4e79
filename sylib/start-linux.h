/*
 * Start-up on Linux with a C library. A constructor runs `main` on a stack of its own and exits, so the stack's size
 * depends on no linker flag, `ulimit` or emulator option. Constructors run in link order: this must be the last.
 */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, GUARD_BYTES = MEGABYTE, STACK_MEGABYTES = sizeof(void *) == 8 ? 2304 : 1024 };

static int output_is_terminal;
static char *stack_guard;

static size_t read_input(char *bytes, size_t count) {
  ssize_t done;
  do done = read(0, bytes, count);
  while (done < 0 && errno == EINTR);
  return done < 0 ? 0 : (size_t)done;
}

static void write_bytes(int descriptor, const char *bytes, size_t count) {
  while (count > 0) {
    ssize_t done = write(descriptor, bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) return;
    bytes += done;
    count -= (size_t)done;
  }
}

static void complain(const char *message) { write_bytes(2, message, strlen(message)); }

static int64_t microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void require_instruction_set(void) {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return;
  complain("This program needs a CPU with AVX2 and BMI2 (x86-64-v3). Compile it with --target i386 to run it here.\n");
  _exit(126);
#endif
}

/* Saves what was printed before a crash, then dies of the same signal. */
static void on_crash(int signal, siginfo_t *details, void *context) {
  (void)context;
  flush_output();
  if (signal == SIGSEGV && (uintptr_t)details->si_addr - (uintptr_t)stack_guard < GUARD_BYTES) {
    complain("stack overflow\n");
  }
  raise(signal);
}

static void catch_crashes(void) {
  static char handler_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGFPE, &action, NULL);
}

static void run_main(void) {
  int status = main();
  finish();
  exit(status);
}

__attribute__((constructor)) static void start(void) {
  require_instruction_set();
  catch_crashes();
  output_is_terminal = isatty(1);
  /* Only pages that are touched cost memory. Under an address-space limit, take what there is. */
  for (size_t size = (size_t)STACK_MEGABYTES * MEGABYTE; size > 16 * MEGABYTE; size /= 2) {
    char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) continue;
    mprotect(stack_guard = stack, GUARD_BYTES, PROT_NONE);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    context.uc_link = NULL;
    makecontext(&context, run_main, 0);
    setcontext(&context);
  }
  run_main();
}
