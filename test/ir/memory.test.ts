import test from "ava";
import { ints, withRecycledMemory } from "../../src/ir/memory";

const scribble = (count) => Array.from({ length: count }, () => ints(1000).fill(7));

test("recycled memory comes back zeroed, however the work before it ended", (t) => {
  const isZeroed = () => Array.from({ length: 2000 }, () => ints(1000)).every((array) => !array.includes(7));
  for (const count of [3, 2000]) {
    const [first] = withRecycledMemory(() => scribble(count));
    t.is(withRecycledMemory(() => ints(1)).buffer, first.buffer);
    t.true(withRecycledMemory(isZeroed));
  }
  t.throws(() =>
    withRecycledMemory(() => {
      throw new Error(`${scribble(3).length}`);
    }),
  );
  t.true(withRecycledMemory(isZeroed));
});

test("an array made between two compilations outlives the second", (t) => {
  withRecycledMemory(() => ints(1));
  const kept = ints(4).fill(5);
  withRecycledMemory(() => scribble(3));
  t.deepEqual([...kept], [5, 5, 5, 5]);
});
