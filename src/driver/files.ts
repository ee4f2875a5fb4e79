/** Finding and reading sources, and writing outputs so that no reader ever sees half of one. */

import {
  type Dirent,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { fileError } from "./errors";

const SOURCE_EXTENSIONS = [".sy", ".sysy", ".c"];

export const STANDARD_INPUT = "-";

export function isSourceName(path: string): boolean {
  return SOURCE_EXTENSIONS.includes(extname(path).toLowerCase());
}

export function withoutExtension(path: string): string {
  return path.slice(0, path.length - extname(path).length);
}

/** Undefined for a path that cannot be reached; whoever opens it reports why. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Equal for two paths exactly when they lead to the same regular file. */
export function identityOf(stats: Stats | undefined): string | undefined {
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}

/** A folder's entries, sorted by name, without the hidden ones. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith("."))
      .sort((first, second) => (first.name < second.name ? -1 : 1));
  } catch (error) {
    throw fileError("read", folder, error);
  }
}

function sourcesIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return sourcesIn(path);
    return isSourceName(path) ? [path] : [];
  });
}

/** A folder and all those below it. */
export function foldersIn(folder: string): string[] {
  const inner = entriesOf(folder).filter((entry) => entry.isDirectory());
  return [folder, ...inner.flatMap((entry) => foldersIn(join(folder, entry.name)))];
}

/** Replaces each folder by its sources. */
export function expandFolders(paths: readonly string[]): string[] {
  return paths.flatMap((path) => (statOf(path)?.isDirectory() ? sourcesIn(path) : [path]));
}

export function readInput(path: string): Buffer {
  try {
    return readFileSync(path === STANDARD_INPUT ? 0 : path);
  } catch (error) {
    throw fileError("read", path, error);
  }
}

/** Throws the error that reading would, for the first path that leads nowhere. */
export function requireReadable(paths: readonly string[]): void {
  for (const path of paths) if (path !== STANDARD_INPUT && !statOf(path)) readInput(path);
}

/** Where this process builds a file before it takes its name. */
function partialPath(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 60)}.${process.pid}.${hashOf(path)}.partial`);
}

function hashOf(text: string): string {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) >>> 0;
  return hash.toString(36);
}

export function removePartial(path: string): void {
  if (existsSync(partialPath(path))) unlinkSync(partialPath(path));
}

/** Writes the whole file or leaves it as it was. A link is followed; a device or a pipe is written in place. */
export function writeOutput(path: string, content: string | Uint8Array, mode = 0o666): void {
  let destination = path;
  try {
    const existing = lstatSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) {
      if (!statOf(path)?.isFile()) {
        writeFileSync(path, content, { mode });
        return;
      }
      destination = realpathSync(path);
    }
    const partial = partialPath(destination);
    writeFileSync(partial, content, { mode });
    renameSync(partial, destination);
  } catch (error) {
    removePartial(destination);
    throw fileError("write", path, error);
  }
}
