; A later pattern overrides an earlier one. The captures are ones that both Neovim and Helix colour.

(comment) @comment
(string) @string
(number) @constant.numeric
(boolean) @constant.builtin.boolean

[
  "import" "inputs" "outputs" "relation" "function" "formula" "machine" "lts" "hypothesis" "pair"
  "suite" "criterion" "reduction" "wire" "let" "assert" "show"
  "for" "with" "is" "under" "via" "if" "then" "else" "Class" "_"
  "on" "to" "than" "as" "distinguishes" "confuses" "assumes" "excludes" "weight"
  "initial" "state" "var" "clock" "magnitude" "after" "tau"
] @keyword
["not" "or" "and" "in"] @keyword.operator

[
  "=" "->" "=>" "?" "!" "==" "!=" "<" "<=" ">" ">=" "..=" "|" "&" "+" "-" "++" "*" "/" "%"
] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";" ":" "."] @punctuation.delimiter

(name) @variable

(alphabet name: (name) @type)
(relation outputs: (name) @type)
(signature (name) @type)
(type name: (name) @type)
(class name: (name) @type)

(function name: (name) @function)
(formula name: (name) @function)
(let name: (name) @function (parameters))
(call callee: (name) @function.call)
(machine name: (name) @function (parameters))
(wire_rule verb: (name) @function.builtin)
(property (name) @function.builtin)

(parameter name: (name) @variable.parameter)
(input_parameter name: (name) @variable.parameter)
(lambda parameter: (name) @variable.parameter)
(formula parameter: (name) @variable.parameter)
(argument name: (name) @variable.parameter)
(member name: (name) @variable.member)
(setting name: (name) @variable.member)

(state name: (name) @label)
(transition target: (name) @label)
(trigger target: (name) @label)
(move target: (name) @label)

(pattern (name) @constant)
(transition output: (name) @constant)
(transition input: (name) @constant)
(state output: (name) @constant)
(alternatives (name) @constant)
(computed name: (name) @constant)
(move label: (name) @constant)
