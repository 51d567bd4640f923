//! Makes text from a driver or a file safe to print.

/// Escapes control characters, which could steer a terminal or forge a line in a log.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(escape).collect()
}
