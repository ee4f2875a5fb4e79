; What the C dialect adds to highlights.scm.

(function_prototype name: (identifier) @function)
(define name: (identifier) @constant)
["do" "for" (include_keyword) (define_keyword)] @keyword
["?" ":" "~"] @operator
(system_path) @string
