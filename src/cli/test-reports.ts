/** The results of `sysyc test` for people, as JSON and as JUnit XML. */

import { basename, dirname } from "node:path";
import { escapeMarkup } from "../report/markup";
import { type Console, painterFor } from "./console";

export interface CaseResult {
  file: string;
  status: "passed" | "failed" | "skipped";
  /** Why it did not pass: a short first line, then any detail. */
  message?: string;
  /** How long the program ran. */
  seconds: number;
}

const MAX_DETAIL_LINES = 9;

function countsOf(results: readonly CaseResult[]): Record<CaseResult["status"], number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

export function showCase({ file, status, message = "" }: CaseResult, console: Console): void {
  if (status === "passed") return;
  const paint = painterFor(console, "out");
  const label = status === "failed" ? paint("red", "FAIL") : paint("yellow", "SKIP");
  console.out(`${label} ${file}: ${message.split("\n", 1 + MAX_DETAIL_LINES).join("\n    ")}\n`);
}

export function formatSummary(results: readonly CaseResult[]): string {
  const { passed, failed, skipped } = countsOf(results);
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}\n`;
}

export function formatJson(results: readonly CaseResult[]): string {
  const cases = results.map((result) => ({ ...result, seconds: Number(result.seconds.toFixed(4)) }));
  return `${JSON.stringify({ ...countsOf(results), cases }, null, 2)}\n`;
}

export function formatJunit(results: readonly CaseResult[]): string {
  const { failed, skipped } = countsOf(results);
  const seconds = results.reduce((sum, result) => sum + result.seconds, 0);
  const totals = `tests="${results.length}" failures="${failed}" errors="0" skipped="${skipped}" time="${seconds.toFixed(3)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="sysyc" ${totals}>`,
    ...results.map(junitCase),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function junitCase({ file, status, message = "", seconds }: CaseResult): string {
  const names = `classname="${escapeMarkup(dirname(file))}" name="${escapeMarkup(basename(file))}"`;
  const open = `    <testcase ${names} time="${seconds.toFixed(3)}"`;
  if (status === "passed") return `${open}/>`;
  const tag = status === "failed" ? "failure" : "skipped";
  return `${open}><${tag} message="${escapeMarkup(message.split("\n", 1)[0])}">${escapeMarkup(message)}</${tag}></testcase>`;
}
