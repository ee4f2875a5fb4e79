"""Compiles each SysY file to assembly in an action of its own, served by a warm sysyc."""

def _sysy_assembly(ctx):
    outputs = []
    for source in ctx.files.srcs:
        output = ctx.actions.declare_file(source.short_path.removeprefix(ctx.label.package + "/") + ".s")
        args = ctx.actions.args()
        args.add_all(ctx.attr.flags + ["-S", source, "-o", output])
        args.use_param_file("@%s", use_always = True)
        args.set_param_file_format("multiline")
        ctx.actions.run(
            executable = ctx.executable.compiler,
            arguments = [args],
            inputs = [source],
            outputs = [output],
            mnemonic = "SysyCompile",
            use_default_shell_env = True,
            execution_requirements = {"supports-workers": "1", "requires-worker-protocol": "json"},
        )
        outputs.append(output)
    return [DefaultInfo(files = depset(outputs))]

sysy_assembly = rule(
    implementation = _sysy_assembly,
    attrs = {
        "srcs": attr.label_list(allow_files = [".sy", ".sysy", ".c"]),
        "flags": attr.string_list(),
        "compiler": attr.label(allow_single_file = True, executable = True, cfg = "exec", mandatory = True),
    },
)
