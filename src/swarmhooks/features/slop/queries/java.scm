[(line_comment) (block_comment)] @comment
(annotation) @annotation

(method_declaration name: (_) @function.name body: (_) @function.body) @function
(class_declaration name: (_) @class.name) @class
(interface_declaration name: (_) @class.name) @class

((catch_clause (catch_formal_parameter (catch_type) @_type name: (_) @_name) body: (_) @catch.body) @catch
 (#match? @_type "\\b(Exception|RuntimeException|Throwable)\\b")
 (#not-eq? @_name "expected"))

(method_declaration name: (_) @test.name body: (_) @test.body) @test @test.annotated
(([(marker_annotation name: (_) @_name) (annotation name: (_) @_name)] @skip)
 (#match? @_name "(^|\\.)(Disabled|Ignore)$"))
((annotation name: (_) @_name arguments: (annotation_argument_list (element_value_pair) @skip))
 (#eq? @_name "Test")
 (#match? @skip "^enabled *= *false"))

(import_declaration (scoped_identifier name: (identifier) @import) . ";") @import.whole

((class_declaration (modifiers) @_modifiers name: (_) @export) @export.top
 (#match? @_modifiers "^public\\b")
 (#not-match? @export.top "void main\\("))
((method_declaration (modifiers) @_modifiers name: (_) @export)
 (#match? @_modifiers "^public static\\b")
 (#not-eq? @export "main"))

;; Sought only inside a function.

(formal_parameter name: (identifier) @local)
(catch_formal_parameter name: (identifier) @local)
(variable_declarator name: (identifier) @local)
(enhanced_for_statement name: (identifier) @local)
(resource name: (identifier) @local)
(lambda_expression parameters: (identifier) @local)
(inferred_parameters (identifier) @local)
(method_invocation name: (_) @call.name) @call
[(assert_statement) (throw_statement)] @assertion
