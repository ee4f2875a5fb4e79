; For both dialects. Where two patterns capture one node, the later one wins.

(identifier) @variable
(parameter name: (identifier) @variable.parameter)
(function_definition name: (identifier) @function)
(call_expression function: (identifier) @function)
(call_expression
  function: (identifier) @function.builtin
  (#match? @function.builtin "^((get|put)(int|ch|float|array|farray)|putf|starttime|stoptime)$"))

["int" "float" "void"] @type.builtin
["break" "const" "continue" "else" "if" "return" "while"] @keyword
(qualifier (identifier) @keyword)

["+" "-" "*" "/" "%" "@" "!" "=" "==" "!=" "<" "<=" ">" ">=" "&&" "||"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";"] @punctuation.delimiter

(number) @number
(string) @string
(comment) @comment
