; Read after javascript.scm, for TypeScript and TSX.

(abstract_class_declaration name: (_) @class.name) @class
(public_field_definition name: (_) @function.name value: [(arrow_function) (function_expression)] @function)
(import_require_clause (identifier) @import)

;; Sought only inside a function.

; A test of types is checked by the compiler.
((generic_type name: (_) @_name) @assertion (#match? @_name "^(Expect|Assert|Equal)"))
(satisfies_expression) @assertion
[(type_annotation) (type_arguments)] @erased
