(comment) @comment

(function_declaration name: (_) @function.name body: (_) @function.body) @function
(method_declaration receiver: (_) @function.owner name: (_) @function.name body: (_) @function.body) @function

((if_statement condition: (_) @_condition consequence: (_) @catch.body !alternative) @catch
 (#match? @_condition "^(\\w*[eE]rr\\w*|recover\\(\\)) != nil$"))
((if_statement initializer: (_) @_start consequence: (_) @catch.body !alternative) @catch
 (#match? @_start "recover\\(\\)$"))
((defer_statement) @catch
 (#match? @catch "^defer func\\(\\) \\{\\s*(_ = )?recover\\(\\)\\s*\\}"))

((function_declaration name: (_) @test.name parameters: (_) @_parameters body: (_) @test.body) @test
 (#match? @test.name "^Test")
 (#match? @_parameters "testing\\.T\\b"))
((expression_statement (call_expression function: (_) @_name)) @skip
 (#match? @_name "^(t|s\\.T\\(\\))\\.Skip(Now|f)?$"))

(import_spec !name path: (_) @import)
(import_spec name: (package_identifier) @import) @import.whole

(([(function_declaration name: (_) @export) (type_declaration (type_spec name: (_) @export))] @export.top)
 (#match? @export "^[A-Z]"))

;; Sought only inside a function.

(parameter_declaration (identifier) @local)
(variadic_parameter_declaration (identifier) @local)
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(var_spec (identifier) @local)
(const_spec (identifier) @local)
(call_expression function: (_) @call.name) @call
; Whatever is handed the test can fail it.
((call_expression arguments: (argument_list (identifier) @_argument)) @assertion
 (#eq? @_argument "t"))
