//! Makes text from a driver or a file safe to print, and to paste.

use crate::OperatingSystem;

/// Escapes the characters that could steer a terminal, forge a line in a log, or make a line read in
/// another order than it is stored. Java's `Text.printable` does the same.
pub fn printable(text: &str) -> String {
    let is_bidi_mark = |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_separator = |c| matches!(c, '\u{2028}' | '\u{2029}');
    let escape = |c: char| {
        if c.is_control() || is_bidi_mark(c) || is_separator(c) {
            c.escape_default().collect()
        } else {
            c.to_string()
        }
    };
    text.chars().map(escape).collect()
}

/// As [`printable`], for text that stands among our advice. Backticks are escaped too, because they
/// mark the commands that we ask the user to run.
pub fn inert(text: &str) -> String {
    escaping(&printable(text), &['`'])
}

/// A path or a name as one word of a command in that system's shell. A word that [`inert`] changes
/// is still harmless to paste, though it then names no file.
pub fn shell_word(word: &str, system: OperatingSystem) -> String {
    // cmd and PowerShell both take double quotes, but one or the other gives these a meaning there.
    const SPECIAL_ON_WINDOWS: [char; 7] = ['"', '%', '!', '$', '\u{201c}', '\u{201d}', '\u{201e}'];
    let word = inert(word);
    let is_plain_on_windows = |c: char| c.is_ascii_alphanumeric() || r"\/:._-+~".contains(c);
    match system {
        // Only a NUL cannot be quoted, and that has been escaped.
        OperatingSystem::Linux => shlex::try_quote(&word).unwrap_or_default().into_owned(),
        OperatingSystem::Windows if !word.is_empty() && word.chars().all(is_plain_on_windows) => {
            word
        }
        OperatingSystem::Windows => format!("\"{}\"", escaping(&word, &SPECIAL_ON_WINDOWS)),
    }
}

fn escaping(text: &str, special: &[char]) -> String {
    let escape =
        |c: char| if special.contains(&c) { c.escape_unicode().collect() } else { c.to_string() };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_that_reverse_or_break_a_line_are_escaped_and_letters_are_not() {
        assert_eq!(printable("a\u{202e}b\u{2066}\u{2028}\n"), r"a\u{202e}b\u{2066}\u{2028}\n");
        assert_eq!(printable("שלום `é`"), "שלום `é`");
        assert_eq!(inert("`a`\n"), r"\u{60}a\u{60}\n");
    }

    #[test]
    #[cfg(unix)]
    fn a_real_shell_reads_a_word_back_as_it_was() {
        for word in
            ["/usr/lib", "/x/$(echo y)", "/a b/it's", "/a;b|c&d", "/*", "~", "/a\\\"$b!", ""]
        {
            let command = format!("printf '[%s]' {}", shell_word(word, OperatingSystem::Linux));
            let said = std::process::Command::new("sh").args(["-c", &command]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&said.stdout), format!("[{word}]"));
        }
    }

    #[test]
    fn windows_has_its_own_quotes() {
        let word = |path| shell_word(path, OperatingSystem::Windows);
        assert_eq!(word(r"C:\CUDA\v12.4"), r"C:\CUDA\v12.4");
        assert_eq!(word(r"C:\Program Files (x86)\a&b"), r#""C:\Program Files (x86)\a&b""#);
        assert_eq!(word(r#"%A%$(b)""#), r#""\u{25}A\u{25}\u{24}(b)\u{22}""#);
    }
}
