; Read after javascript.scm, for TypeScript and TSX.

(abstract_class_declaration name: (_) @class.name) @class
(public_field_definition name: (_) @function.name value: [(arrow_function) (function_expression)] @function)
(import_require_clause (identifier) @import)
