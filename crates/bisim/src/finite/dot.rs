//! A system as a Graphviz drawing.

use super::TransitionSystem;

impl TransitionSystem {
    /// The system in Graphviz's DOT language. Initial states have a double border.
    pub fn to_dot(&self) -> String {
        let node = |state: usize| {
            let name =
                self.names.get(state).map_or_else(|| state.to_string(), |name| escaped(name));
            let borders = 1 + usize::from(self.initial.binary_search(&state).is_ok());
            format!("  {state} [label=\"{name}\", peripheries={borders}];\n")
        };
        let edge =
            |(from, label, to)| format!("  {from} -> {to} [label=\"{}\"];\n", escaped(label));
        let lines: String =
            (0..self.states).map(node).chain(self.transitions().map(edge)).collect();
        format!("digraph {{\n  rankdir=LR;\n{lines}}}\n")
    }
}

/// Graphviz reads backslash escapes and HTML entities within a quoted label.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace('\n', "\\n").replace(char::is_control, " ")
}
