/** Target descriptions for pass tests, fixed here so that tuning a back end does not change what they expect. */

const x86_64 = {
  pointerBytes: 8,
  vectorBytes: 32,
  maskedMemory: true,
  intRegisters: 15,
  floatRegisters: 16,
  cheapSelect: true,
  scaledAddressing: true,
  portable: false,
  threads: { byDefault: true, futexCall: 202 },
};

const scalar = { vectorBytes: 0, maskedMemory: false, threads: undefined };

export const TRAITS = {
  x86_64,
  aarch64: {
    ...x86_64,
    vectorBytes: 16,
    maskedMemory: false,
    intRegisters: 28,
    floatRegisters: 32,
    scaledAddressing: false,
  },
  riscv64: { ...x86_64, ...scalar, intRegisters: 26, floatRegisters: 32, cheapSelect: false, scaledAddressing: false },
  i386: { ...x86_64, ...scalar, pointerBytes: 4, intRegisters: 6, floatRegisters: 8 },
};
