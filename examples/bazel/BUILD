load(":sysy.bzl", "sysy_assembly")

sysy_assembly(
    name = "programs",
    srcs = glob(["**/*.sy"]),
    compiler = "sysyc.sh",
    flags = ["--target=riscv64"],
)
