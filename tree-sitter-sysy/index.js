/** The two grammars as languages for the `tree-sitter` package: `parser.setLanguage(require(...).sysy)`. */

const addon = require("../build/Release/sysy.node");

exports.sysy = { name: "sysy", language: addon.language(0), nodeTypeInfo: require("./sysy/src/node-types.json") };
exports.c = { name: "sysy_c", language: addon.language(1), nodeTypeInfo: require("./c/src/node-types.json") };
