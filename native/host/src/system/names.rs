//! Sorts and matches file names that hold versions.

/// The runs of digits in `name`, so that `cuda-12.10` sorts after `cuda-12.9`.
pub fn numbers(name: &str) -> Vec<u32> {
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Matches a name against one of our own patterns, in which `*` stands for any text, and `#` for
/// text that starts with a digit.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((before, after)) = pattern.split_once(['*', '#']) else { return pattern == name };
    let rest = match name.strip_prefix(before) {
        Some(rest) if pattern[before.len()..].starts_with('#') => {
            rest.strip_prefix(|c: char| c.is_ascii_digit())
        }
        rest => rest,
    };
    let Some(rest) = rest else { return false };
    (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|end| matches(after, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_sign_needs_a_digit() {
        assert!(matches("cu#", "cu13") && matches("*-linux-gnu", "x86_64-linux-gnu"));
        assert!(!matches("cu#", "cublas") && !matches("cu#", "cu") && !matches("ab*ba", "aba"));
    }

    #[test]
    fn a_pattern_may_have_several_wildcards() {
        assert!(matches("liba.so.*.*", "liba.so.12.9") && matches("*-#", "é-a-1"));
        assert!(!matches("liba.so.*.*", "liba.so.12") && !matches("*-#", "1-a"));
    }
}
