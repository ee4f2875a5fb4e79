/** Measurements that load the compiler into their own process. `probe` in subject.ts starts one and reads its JSON. */

import { kernels } from "./kernels";
import { edit, endurance, growth, phases, warm } from "./library";

const PROBES = { warm, phases, edit, endurance, growth, kernels };

export type Probes = typeof PROBES;

async function main([name, request]: string[]): Promise<void> {
  const chosen: (request: never) => unknown = PROBES[name as keyof Probes];
  process.stdout.write(JSON.stringify(await chosen(JSON.parse(request) as never)));
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
