/**
 * The one definition of SysY's syntax. It gives a parser per dialect, because the same text can mean two things:
 * `do (x); while (c);` is a call and a loop in SysY, and one loop in C.
 *
 * The grammar has no conflicts and inlines every hidden rule, since each reduction costs the parser a heap node.
 * It accepts a little more than the language (`1 = x`, `void v;`, `08`), where the checker can say more than a parser.
 */

const KEYWORDS = ["break", "const", "continue", "else", "float", "if", "int", "return", "void", "while"];

const ASSIGNMENT = 1;
const CONDITIONAL = 2;
const BINARY_LEVELS = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/", "%", "@"]];
const UNARY = CONDITIONAL + BINARY_LEVELS.length + 1;

const commaSeparated = (rule) => seq(rule, repeat(seq(",", rule)));
const oneOf = (tokens) => (tokens.length === 1 ? tokens[0] : choice(...tokens));
const assignment = ($) => seq(field("left", $._expression), "=", field("right", $._expression));
const condition = ($) => seq("(", field("condition", $._expression), ")");
const signature = ($) => seq($._type, field("name", $.identifier), field("parameters", $.parameter_list));

/** @param {"sysy" | "c"} dialect */
module.exports = function defineGrammar(dialect) {
  const isC = dialect === "c";
  const inC = (...rules) => (isC ? rules : []);

  const shared = {
    program: ($) =>
      repeat(choice($.declaration, $.function_definition, ";", ...inC($.function_prototype, $.include, $.define))),

    // `tensor` is no reserved word, so it is the position before a type that makes a name a qualifier.
    qualifier: ($) => $.identifier,
    _type: ($) => seq(optional("const"), optional($.qualifier), choice("int", "float", "void")),

    declaration: ($) => seq($._type, commaSeparated($.declarator), ";"),
    declarator: ($) =>
      seq(field("name", $.identifier), repeat($.dimension), optional(seq("=", field("value", $._initializer)))),
    dimension: ($) => seq("[", optional($._expression), "]"),
    _initializer: ($) => choice($._expression, $.initializer_list),
    initializer_list: ($) => seq("{", optional(seq(commaSeparated($._initializer), optional(","))), "}"),

    function_definition: ($) => seq(signature($), field("body", $.block)),
    parameter_list: ($) => seq("(", optional(commaSeparated($.parameter)), ")"),
    parameter: ($) => {
      const name = field("name", $.identifier);
      return seq($._type, isC ? optional(name) : name, repeat($.dimension));
    },

    _statement: ($) =>
      choice(
        $.block,
        $.expression_statement,
        $.if_statement,
        $.while_statement,
        $.break_statement,
        $.continue_statement,
        $.return_statement,
        ...(isC ? [$.for_statement, $.do_statement] : [$.assignment_statement]),
      ),
    block: ($) => seq("{", repeat(choice($.declaration, $._statement)), "}"),
    expression_statement: ($) => seq(optional($._expression), ";"),
    if_statement: ($) =>
      prec.right(
        seq(
          "if",
          condition($),
          field("consequence", $._statement),
          optional(seq("else", field("alternative", $._statement))),
        ),
      ),
    while_statement: ($) => seq("while", condition($), field("body", $._statement)),
    break_statement: () => seq("break", ";"),
    continue_statement: () => seq("continue", ";"),
    return_statement: ($) => seq("return", optional($._expression), ";"),

    _expression: ($) =>
      choice(
        $._indexable,
        $.number,
        $.string,
        $.unary_expression,
        $.binary_expression,
        ...inC($.conditional_expression, $.assignment_expression),
      ),
    _indexable: ($) => choice($.identifier, $.subscript_expression, $.call_expression, $.parenthesized_expression),
    parenthesized_expression: ($) => seq("(", $._expression, ")"),
    subscript_expression: ($) => seq(field("array", $._indexable), "[", field("index", $._expression), "]"),
    call_expression: ($) => seq(field("function", $.identifier), "(", optional(commaSeparated($._expression)), ")"),
    unary_expression: ($) => prec(UNARY, seq(field("operator", choice("+", "-", "!", ...inC("~"))), $._expression)),
    binary_expression: ($) =>
      choice(
        ...BINARY_LEVELS.map((operators, level) =>
          prec.left(
            CONDITIONAL + 1 + level,
            seq(field("left", $._expression), field("operator", oneOf(operators)), field("right", $._expression)),
          ),
        ),
      ),

    identifier: () => /[A-Za-z_][A-Za-z0-9_]*/,
    // Trailing letters belong to the token, so that `10L` and `0x` are each one malformed number.
    number: () => token(choice(/\.?[0-9][0-9.]*([eE][+-])?[\w.]*/, /0[xX][0-9a-fA-F.]*[pP][+-][\w.]*/)),
    string: () => /"([^"\\\r\n]|\\[^\r\n])*"/,
    comment: () => token(choice(/\/\/[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  };

  const onlySysY = {
    assignment_statement: ($) => seq(assignment($), ";"),
  };

  const onlyC = {
    function_prototype: ($) => seq(signature($), ";"),
    include: ($) => seq($.include_keyword, field("path", choice($.string, $.system_path))),
    define: ($) => seq($.define_keyword, field("name", $.identifier), field("value", $._expression)),
    include_keyword: () => /#[ \t]*include/,
    define_keyword: () => /#[ \t]*define[ \t]/,
    system_path: () => /<[^>\r\n]*>/,

    for_statement: ($) =>
      seq(
        "for",
        "(",
        field("initializer", choice($.declaration, $.expression_statement)),
        field("condition", $.expression_statement),
        field("update", optional($._expression)),
        ")",
        field("body", $._statement),
      ),
    do_statement: ($) => seq("do", field("body", $._statement), "while", condition($), ";"),
    conditional_expression: ($) => prec.right(CONDITIONAL, seq($._expression, "?", $._expression, ":", $._expression)),
    assignment_expression: ($) => prec.right(ASSIGNMENT, assignment($)),
  };

  return grammar({
    name: isC ? "sysy_c" : "sysy",
    word: ($) => $.identifier,
    reserved: { global: () => [...KEYWORDS, ...inC("do", "for")] },
    extras: ($) => [/[ \t\r\n\f\v]/, $.comment],
    inline: ($) => [$._type, $._initializer, $._statement, $._expression, $._indexable],
    rules: { ...shared, ...(isC ? onlyC : onlySysY) },
  });
};
