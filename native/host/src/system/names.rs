//! Sorts and matches file names that hold versions.

/// The runs of digits in `name`, so that `cuda-12.10` sorts after `cuda-12.9`.
pub fn numbers(name: &str) -> Vec<u32> {
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Matches a name against a pattern with at most one wildcard: `*` for any text, or `#` for text
/// that starts with a digit.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((before, after)) = pattern.split_once(['*', '#']) else { return pattern == name };
    let middle = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    middle
        .is_some_and(|text| pattern.contains('*') || text.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_sign_needs_a_digit() {
        assert!(matches("cu#", "cu13") && matches("*-linux-gnu", "x86_64-linux-gnu"));
        assert!(!matches("cu#", "cublas") && !matches("cu#", "cu") && !matches("ab*ba", "aba"));
    }
}
