; Read after javascript.scm, where the grammar has JSX.

((jsx_element open_tag: (_ name: (_) @element.open) close_tag: (_ name: (_) @element.close)) @element
 (#not-eq? @element.open @element.close))
