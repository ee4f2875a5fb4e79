/** Control-flow graphs as Graphviz DOT: a box per block with its instructions, inside a shaded box per loop. */

import { frequenciesOf } from "../analysis/frequency";
import { type Loop, loopsOf } from "../analysis/loops";
import type { Func } from "../ir/func";
import { type Block, NO_POSITION, NONE } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { FunctionPrinter } from "../ir/printer";
import type { Source } from "../syntax/source";

/** Graphviz refuses very long labels, and nobody reads them. */
const MAX_LINES = 120;
const MAX_COLUMNS = 100;
const LOOP_SHADES = ["#eef4fb", "#dce9f7", "#c9ddf2", "#b6d1ed"];

export function printCfg(functions: readonly Func[], source: Source): string {
  return [
    "digraph program {",
    'graph [fontname="Helvetica" fontsize=12 labeljust=l];',
    'node [shape=box style=filled fillcolor=white fontname="Courier" fontsize=10];',
    'edge [fontname="Helvetica" fontsize=10];',
    ...functions.flatMap((func) => new FunctionGraph(func, source).lines()),
    "}\n",
  ].join("\n");
}

function escaped(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
}

class FunctionGraph {
  private readonly printer: FunctionPrinter;

  constructor(
    private readonly func: Func,
    private readonly source: Source,
  ) {
    this.printer = new FunctionPrinter(func);
  }

  lines(): string[] {
    const loops = loopsOf(this.func);
    const lines = [`subgraph cluster_f${this.func.id} {`, `label="${escaped(this.func.name)}"; color="#999999";`];
    // `order` keeps each loop together, so its box opens at the header and closes at its last block.
    loops.order.forEach((block, place) => {
      let loop = loops.loopOf(block);
      if (loop?.header === block) lines.push(this.openLoop(loop));
      lines.push(this.node(block));
      for (; loop && loop.start + loop.blockCount === place + 1; loop = loop.parent) lines.push("}");
    });
    return [...lines, ...loops.order.flatMap((block) => this.edges(block)), "}"];
  }

  private name(block: Block): string {
    return `f${this.func.id}_${this.printer.label(block)}`;
  }

  private openLoop(loop: Loop): string {
    const position = this.func.blockPosition(loop.header);
    const label = position === NO_POSITION ? "loop" : `loop at line ${this.source.lineAt(position)}`;
    const shade = LOOP_SHADES[Math.min(loop.depth, LOOP_SHADES.length) - 1];
    return `subgraph cluster_${this.name(loop.header)} { label="${label}"; style=filled; fillcolor="${shade}";`;
  }

  private node(block: Block): string {
    const { func, printer } = this;
    const frequency = Number(frequenciesOf(func).of(block).toPrecision(3));
    const lines = [`${printer.label(block)}:  (frequency ${frequency})`];
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const text = printer.instruction(value);
      lines.push(`  ${text.length > MAX_COLUMNS ? `${text.slice(0, MAX_COLUMNS)}...` : text}`);
    }
    const excess = lines.length - MAX_LINES;
    if (excess > 1) lines.splice(MAX_LINES - 1, excess, `  ... ${excess} more instructions`);
    return `${this.name(block)} [label="${lines.map((line) => `${escaped(line)}\\l`).join("")}"];`;
  }

  private edges(block: Block): string[] {
    const { func } = this;
    const loops = loopsOf(func);
    const op = func.op(func.last(block));
    return Array.from({ length: func.successorCount(block) }, (_, index) => {
      const target = func.successor(block, index);
      const style: string[] = [];
      if (op === Op.Branch) style.push(index === 0 ? 'label="true" color="#1a7f37"' : 'label="false" color="#cf222e"');
      if (op === Op.Switch) style.push(`label="${index === 0 ? "default" : index - 1}"`);
      if (loops.place(target) <= loops.place(block)) style.push("style=dashed");
      return `${this.name(block)} -> ${this.name(target)} [${style.join(" ")}];`;
    });
  }
}
