(comment) @comment

(function_definition name: (_) @function.name body: (_) @function.body) @function
(function_definition body: (block . (expression_statement (string)) @function.doc)) @function
(class_definition name: (_) @class.name) @class

(except_clause !value (block) @catch.body) @catch
((except_clause value: (_) @_type (block) @catch.body) @catch
 (#match? @_type "(^|[(,]\\s*)(Base)?Exception\\b"))
((call function: (_) @_name arguments: (argument_list (identifier) @_type)) @catch
 (#match? @_name "^(contextlib\\.)?suppress$")
 (#match? @_type "^(Base)?Exception$"))

((function_definition name: (_) @test.name body: (_) @test.body) @test
 (#match? @test.name "^test($|[_A-Z0-9])"))
((decorator) @skip
 (#match? @skip "^@((pytest\\.)?mark\\.(skip|xfail)\\b|(unittest\\.)?(skip|expectedFailure)\\b|[\\w.]*skip[iI]f\\(True\\b)"))
((expression_statement (call function: (_) @_name)) @skip
 (#match? @_name "^(pytest\\.(skip|xfail)|self\\.skipTest)$"))
((assignment left: (identifier) @_name right: (_) @skip)
 (#eq? @_name "pytestmark")
 (#match? @skip "^pytest\\.mark\\.skip\\b"))

(import_statement name: (dotted_name . (identifier) @import) @import.whole)
(import_from_statement name: (dotted_name (identifier) @import))
((aliased_import name: (_) @_original alias: (_) @import) @import.whole
 (#not-eq? @_original @import))

(([(function_definition name: (_) @export) (class_definition name: (_) @export)] @export.top)
 (#not-match? @export "^(_|main$)"))

;; Sought only inside a function.

(parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(typed_parameter (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_default_parameter name: (identifier) @local)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(assignment left: (identifier) @local)
(named_expression name: (identifier) @local)
(for_statement left: (identifier) @local)
(for_in_clause left: (identifier) @local)
(pattern_list (identifier) @local)
(tuple_pattern (identifier) @local)
(as_pattern_target (identifier) @local)
(call function: (_) @call.name) @call
((except_clause value: (_) @_type (block) @muffle.body) @muffle (#eq? @_type "AssertionError"))
[(assert_statement) (raise_statement)] @assertion
