(comment) @comment
[(preproc_pragma) (attribute)] @annotation

(method_declaration name: (_) @function.name body: (_) @function.body) @function
(local_function_statement name: (_) @function.name body: (_) @function.body) @function
(property_declaration name: (_) @function.name value: (arrow_expression_clause) @function.body) @function
(class_declaration name: (_) @class.name) @class
(interface_declaration name: (_) @class.name) @class

((catch_clause body: (_) @catch.body) @catch
 (#match? @catch "^catch\\s*(\\((System\\.)?Exception\\b[^)]*\\))?\\s*[{/]"))

(method_declaration name: (_) @test.name body: (_) @test.body) @test @test.annotated
((attribute name: (_) @_name) @skip (#eq? @_name "Ignore"))
((attribute_argument name: (_) @_name) @skip (#eq? @_name "Skip"))
((expression_statement (invocation_expression function: (_) @_name)) @skip
 (#match? @_name "^Assert\\.(Ignore|Inconclusive|Skip)$"))

(using_directive name: (identifier) @import) @import.whole

((class_declaration name: (_) @export) @_type
 (#match? @_type "^public\\b")
 (#not-match? @_type " Main\\(|\\(this ")
 (#not-match? @export "(Controller|Startup|Program|Model|Hub)$"))
((method_declaration name: (_) @export) @_method
 (#match? @_method "^public static\\b")
 (#not-eq? @export "Main"))

;; Sought only inside a function.

(parameter name: (identifier) @local)
(implicit_parameter) @local
(variable_declarator name: (identifier) @local)
(foreach_statement left: (identifier) @local)
(catch_declaration name: (identifier) @local)
(declaration_expression name: (identifier) @local)
(invocation_expression function: (_) @call.name) @call
(throw_statement) @assertion
