/** The text of `--help`. */

export const HELP = `sysyc: an optimizing compiler for SysY

Usage
  sysyc prog.sy -o prog              build an executable
  sysyc prog.sy -S -o prog.s         write assembly (to standard output without -o)
  sysyc -S a.sy dir/ --out-dir out   compile many files
  sysyc run prog.sy                  build and run
  sysyc check FILE...                only report errors and warnings
  sysyc test DIR...                  run each NAME.sy on NAME.in and compare with NAME.out
  sysyc explain prog.sy -o out.html  a page that shows what the compiler did

Output
  -o, --output FILE     the output of a single input
  --out-dir DIR         a folder that mirrors the layout of the inputs
  -S, --emit-asm        assembly
  --emit-ir             LLVM IR; with run and test, build through llc
  --emit-ssa            sysyc's own IR
  --emit-ast            the syntax tree
  --emit-cfg            control-flow graphs as DOT, or as SVG for -o NAME.svg

Code
  --target NAME         x86_64, aarch64, riscv64, riscv32 or i386 (default: this machine)
  --std sysy|c          the dialect (default: c for NAME.c, otherwise sysy)
  -O, --optimize LEVEL  -O0 for none; the default and -O1 to -O3 mean all of it
  --threads             let loops run on several threads (default on x86_64 and aarch64)
  --no-threads          keep the program on one thread
  -g, --debug           line tables and unwind information
  --remarks             say what was done to each loop, or why not

Many files
  -j, --jobs N          files to work on at once (default: the cores)
  --watch               compile or check again whenever an input changes
  --persistent_worker   serve Bazel's JSON worker protocol on standard input
  @FILE                 more arguments, one a line

check and test
  --json                the results as JSON on standard output
  --junit FILE          test: also write the results as JUnit XML
  --timeout SECONDS     test: the time limit of one case (default: 60)
  --keep DIR            test: save each case's files and logs

Tools
  --cc, --qemu, --llc PROGRAM   use these in place of the ones on PATH
  --sysroot DIR                 where the target's libraries are

For compiler people
  --disable-pass A,B    --print-after PASS    --verify-each    --time-passes

  -h, --help            --version

Exit codes: 0 done, 1 invalid program or failed test, 2 wrong usage or a missing file or tool, 70 internal error
`;
