//! Matches text against a pattern with wildcards.

/// Matches all of `text`. `*` stands for any text, and `?` for one character.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut wanted, mut rest) = (pattern.chars(), text.chars());
    // On a mismatch only the latest `*` has to take one more character, so no pattern makes this
    // slow.
    let mut after_star = None;
    loop {
        match (wanted.next(), rest.clone().next()) {
            (Some('*'), _) => after_star = Some((wanted.clone(), rest.clone())),
            (None, None) => return true,
            (Some(expected), Some(found)) if expected == '?' || expected == found => {
                rest.next();
            }
            _ => {
                let Some((pattern, text)) = &mut after_star else { return false };
                if text.next().is_none() {
                    return false;
                }
                (wanted, rest) = (pattern.clone(), text.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn by_trying_every_split(pattern: &[char], text: &[char]) -> bool {
        match pattern {
            [] => text.is_empty(),
            ['*', rest @ ..] => (0..=text.len()).any(|at| by_trying_every_split(rest, &text[at..])),
            [first, rest @ ..] => {
                text.first().is_some_and(|found| [*found, '?'].contains(first))
                    && by_trying_every_split(rest, &text[1..])
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn matching_agrees_with_the_slow_way(pattern in "[aé*?]{0,6}", text in "[aé]{0,6}") {
            let letters = |text: &str| text.chars().collect::<Vec<_>>();
            let expected = by_trying_every_split(&letters(&pattern), &letters(&text));
            prop_assert_eq!(matches(&pattern, &text), expected);
        }
    }
}
