module.exports = require("../define-grammar")("sysy");
