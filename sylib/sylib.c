/*
 * The SysY runtime, as one translation unit. Link it after the program.
 *
 * A start-up file runs `main` on a large stack, calls `finish`, and supplies `read_input`, `write_bytes`,
 * `output_is_terminal` and `microseconds`. Everything else is the same on every target.
 */
#define _GNU_SOURCE
#include "sylib.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void);
static void flush_output(void);
static void finish(void);

#ifdef __linux__
#include "start-linux.h"
#else
#include "exact-strtof.h"
#include "start-riscv32.h"
#endif

#include "output.h"

#include "input.h"

static char timer_bytes[STREAM_BYTES];
static struct stream timer_report = {2, 0, timer_bytes};
static int64_t timer_started, timer_total;
static int timer_line, timer_used;

static void report_duration(int64_t duration) {
  int seconds = (int)(duration / 1000000);
  put_format(&timer_report, ": %dH-%dM-%dS-%dus\n", seconds / 3600, seconds / 60 % 60, seconds % 60,
             (int)(duration % 1000000));
}

void _sysy_starttime(int line) {
  timer_line = line;
  timer_started = microseconds();
}

void _sysy_stoptime(int line) {
  int64_t duration = timer_started ? microseconds() - timer_started : 0;
  timer_total += duration;
  timer_used = 1;
  put_format(&timer_report, "Timer@%04d-%04d", timer_line, line);
  report_duration(duration);
}

static void finish(void) {
  flush_output();
  if (!timer_used) return;
  put_format(&timer_report, "TOTAL");
  report_duration(timer_total);
  flush(&timer_report);
}
