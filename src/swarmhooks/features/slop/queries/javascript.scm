(comment) @comment

(function_declaration name: (_) @function.name body: (_) @function.body) @function
(generator_function_declaration name: (_) @function.name body: (_) @function.body) @function
(method_definition name: (_) @function.name body: (_) @function.body) @function
(function_expression body: (_) @function.body) @function
(arrow_function body: (_) @function.body) @function
(variable_declarator name: (identifier) @function.name value: [(arrow_function) (function_expression)] @function)
(pair key: (_) @function.name value: [(arrow_function) (function_expression)] @function)
(assignment_expression
  left: (member_expression property: (_) @function.name)
  right: [(arrow_function) (function_expression)] @function)
(class_declaration name: (_) @class.name) @class

(catch_clause body: (_) @catch.body) @catch
((call_expression
   function: (member_expression property: (_) @catch.start)
   arguments: (arguments . [(arrow_function body: (_) @catch.body) (function_expression body: (_) @catch.body)])) @catch
 (#eq? @catch.start "catch"))
((call_expression function: (member_expression property: (_) @catch.start) arguments: (arguments) @_handler) @catch
 (#eq? @catch.start "catch")
 (#match? @_handler "^\\((_\\.)?no[oO]p\\)$"))

((call_expression
   function: (_) @_name
   arguments: (arguments
     . [(string) (template_string)] @test.name
     [(arrow_function body: (_) @test.body) (function_expression body: (_) @test.body)])) @test
 (#match? @_name "^(it|test|specify|Deno\\.test)($|\\.(only|concurrent|serial|each)\\b)"))
((call_expression function: (_) @_name arguments: (arguments . [(string) (template_string)] @skip.title)) @skip
 (#match? @_name "^(x(it|test|describe)$|f(it|describe)$|(it|test|describe|context|suite)(\\.\\w+)?\\.(skip|only|fixme)\\b)"))
((call_expression function: (_) @_name) @skip
 (#match? @_name "^(this|t|ctx|test)\\.skip$")
 (#match? @skip "\\((true)?\\)$"))
((call_expression function: (identifier) @_name arguments: (arguments (object (pair) @skip)))
 (#match? @_name "^(it|test|describe)$")
 (#match? @skip "^skip: *true$"))

; JSX needs React in scope without naming it.
((import_clause (identifier) @import) (#not-eq? @import "React"))
((namespace_import (identifier) @import) (#not-eq? @import "React"))
(import_specifier name: (_) @import !alias)
(import_specifier alias: (_) @import)
((variable_declarator
   name: [(identifier) @import
          (object_pattern [(shorthand_property_identifier_pattern) @import (pair_pattern value: (identifier) @import)])]
   value: (_) @_value)
 (#match? @_value "^require\\([^()]*\\)(\\.\\w+)?$")
 (#not-eq? @import "React"))

((export_statement declaration: (_ name: (_) @export)) @export.top
 (#match? @export.top "^export (?!default)"))
(export_statement declaration: (lexical_declaration (variable_declarator name: (identifier) @export))) @export.top
((assignment_expression left: (member_expression object: (_) @_object property: (_) @export))
 (#match? @_object "^(module\\.)?exports$"))

;; Sought only inside a function.

(formal_parameters (_) @parameter)
(arrow_function parameter: (identifier) @local)
(variable_declarator name: (identifier) @local)
(for_in_statement left: (identifier) @local)
(array_pattern (identifier) @local)
(pair_pattern value: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(call_expression function: (_) @call.name) @call
(throw_statement) @assertion
((member_expression property: (_) @_name) @assertion
 (#eq? @_name "should"))
