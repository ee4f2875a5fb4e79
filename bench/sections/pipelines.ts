/** Hot loops on the contest's in-order cores, as llvm-mca models them, beside gcc's. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../src/driver/errors";
import { findProgram, Toolchain } from "../../src/driver/toolchain";
import { packagePath } from "../../src/paths";
import { hotLoop, KERNELS, kernelProgram } from "../hot-loops";
import { columnsOf, type Findings, type Row, ratio, withGeomean } from "../results";
import { Failure, orNull, runChecked, type Settings, sysycCommand } from "../subject";

const CORES = [
  { target: "aarch64", cpu: "cortex-a53" },
  { target: "riscv64", cpu: "sifive-u74" },
] as const;

const ITERATIONS = 200;
const GCC_FLAGS = [
  "-O2",
  "-fsingle-precision-constant",
  "-ffp-contract=off",
  "-include",
  packagePath("sylib", "sylib.h"),
];

async function compareOn(settings: Settings, mca: string, cpu: string, errors: string[]): Promise<Row[]> {
  const { toolchain, scratch } = settings;
  const [source, loopFile] = [join(scratch, "kernel.sy"), join(scratch, "loop.s")];
  const cyclesPerElement = async (assembly: Buffer): Promise<number> => {
    const loop = hotLoop(assembly.toString());
    if (loop === undefined) throw new Failure("found no loop that stores");
    writeFileSync(loopFile, loop.text);
    const report = await runChecked([
      mca,
      `-mtriple=${toolchain.target}`,
      `-mcpu=${cpu}`,
      `-iterations=${ITERATIONS}`,
      loopFile,
    ]);
    return Number(report.stdout.toString().match(/Total Cycles:\s*(\d+)/)?.[1]) / ITERATIONS / loop.elements;
  };
  const rows: Row[] = [];
  for (const name of Object.keys(KERNELS)) {
    writeFileSync(source, kernelProgram(name));
    const commands = [
      sysycCommand(settings, "-S", "--no-threads", source),
      toolchain.ccCommand(...GCC_FLAGS, "-S", "-o", "-", "-x", "c", source),
    ];
    const cycles: (number | null)[] = [];
    for (const command of commands) {
      cycles.push(
        await orNull(errors, `${name} on ${cpu}`, async () => cyclesPerElement((await runChecked(command)).stdout)),
      );
    }
    rows.push({ name, values: [...cycles, ratio(cycles[1], cycles[0])] });
  }
  return rows;
}

export async function pipelineModels(settings: Settings): Promise<Findings> {
  const findings: Findings = { tables: [], figures: [], notes: [], errors: [] };
  const mca = findProgram("llvm-mca-19", "llvm-mca-20", "llvm-mca-21", "llvm-mca");
  if (mca === undefined) return { ...findings, notes: ["llvm-mca is not installed."] };
  for (const { target, cpu } of CORES) {
    try {
      const rows = await compareOn({ ...settings, toolchain: new Toolchain(target) }, mca, cpu, findings.errors);
      const columns = [...columnsOf("cycles", "sysyc", "gcc -O2"), ...columnsOf("x", "speed")];
      const table = withGeomean({ title: `Cycles per element on ${cpu}, by llvm-mca`, columns, rows });
      findings.tables.push(table);
      findings.figures.push({
        name: `Hot loops on ${cpu} against gcc -O2, modelled`,
        value: table.summary?.values[2] ?? null,
        unit: "x",
      });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      findings.notes.push(`${cpu} is left out: ${error.message}`);
    }
  }
  return findings;
}
