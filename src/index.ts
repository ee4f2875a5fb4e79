/** The library. docs/embedding.md describes it. */

export { type BatchOptions, compileFiles, type Progress } from "./driver/batch";
export { type CompileResult, compile, type LoopRemark, type PassTime } from "./driver/compile";
export { UsageError } from "./driver/errors";
export type { Failure, FileResult } from "./driver/job";
export { type Document, openDocument } from "./driver/open-document";
export type { CompileOptions, Emit, FileOptions, ToolOptions } from "./driver/options";
export { InternalError } from "./ir/internal-error";
export type { Diagnostic, Note, Severity, SourceSpan } from "./syntax/diagnostic";
export type { TargetName } from "./target/names";
