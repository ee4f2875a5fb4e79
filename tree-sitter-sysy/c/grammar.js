module.exports = require("../define-grammar")("c");
