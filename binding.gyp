{
  "variables": {
    "runtime": "<!(node -p \"path.relative('.', path.dirname(require.resolve('tree-sitter/package.json')))\")/vendor/tree-sitter/lib"
  },
  "targets": [
    {
      "target_name": "sysy",
      "sources": ["addon/addon.c", "tree-sitter-sysy/sysy/src/parser.c", "tree-sitter-sysy/c/src/parser.c"],
      "include_dirs": ["<(runtime)/include", "<(runtime)/src"],
      "defines": ["NAPI_VERSION=8", "NDEBUG", "_DEFAULT_SOURCE", "TREE_SITTER_HIDE_SYMBOLS", "TREE_SITTER_HIDDEN_SYMBOLS"],
      "cflags": ["-std=c11", "-O3", "-fvisibility=hidden", "-fno-strict-aliasing"],
      "cflags!": ["-fno-omit-frame-pointer"],
      # Under generic tuning GCC clears each parser stack node with `rep stos`, which is slow to start.
      "conditions": [["target_arch=='x64'", {"cflags": ["-mtune=znver1"]}]]
    }
  ]
}
