[(line_comment) (block_comment)] @comment
[(attribute_item) (inner_attribute_item)] @annotation

(function_item name: (_) @function.name body: (_) @function.body) @function
(impl_item type: (_) @class.name) @class
(trait_item name: (_) @class.name) @class

((match_arm pattern: (_) @_pattern value: (_) @catch.body) @catch
 (#match? @_pattern "^Err\\((_\\w*|[a-z]\\w*|\\.\\.)\\)$"))
((if_expression condition: (let_condition pattern: (_) @_pattern) consequence: (_) @catch.body !alternative) @catch
 (#match? @_pattern "^Err\\((_\\w*|[a-z]\\w*|\\.\\.)\\)$"))

; Any function is a test once it carries the attribute.
(function_item name: (_) @test.name body: (_) @test.body) @test @test.annotated
((attribute_item) @skip (#match? @skip "^#\\[ignore\\b"))

; A trait is used through its methods, without being named.
(([(use_declaration . argument: (scoped_identifier name: (identifier) @import))
   (use_list [(identifier) @import (scoped_identifier name: (identifier) @import)])
   (use_as_clause alias: (identifier) @import) @import.whole])
 (#not-match? @import "^(Read|Write|BufRead|Seek|FromStr|Error|Hash|Hasher|Rng|Context|Parser|Digest|Deref|Borrow|\\w+Ext)$"))

[(function_item (visibility_modifier) name: (_) @export)
 (struct_item (visibility_modifier) name: (_) @export)
 (enum_item (visibility_modifier) name: (_) @export)
 (trait_item (visibility_modifier) name: (_) @export)
 (const_item (visibility_modifier) name: (_) @export)] @export.top

;; Sought only inside a function.

(parameter pattern: (identifier) @local)
(closure_parameters (identifier) @local)
(let_declaration pattern: (identifier) @local)
(for_expression pattern: (identifier) @local)
(tuple_pattern (identifier) @local)
(reference_pattern (identifier) @local)
(mut_pattern (identifier) @local)
(tuple_struct_pattern "(" (identifier) @local)
(call_expression function: (_) @call.name) @call
(macro_invocation macro: (_) @call.name) @call
; A result that is unwrapped and thrown away was computed to be checked.
(expression_statement (try_expression) @assertion)
((expression_statement (call_expression function: (field_expression field: (_) @_name)) @assertion)
 (#match? @_name "^(unwrap|expect)"))
