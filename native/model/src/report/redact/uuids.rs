//! Gives each UUID a replacement that shares a prefix with another only where the UUIDs did.

use std::collections::HashMap;

/// Fewer digits than these after `GPU-` are more likely a word than a UUID, and tell nothing.
const FEWEST_DIGITS: usize = 4;

/// Replaces UUIDs digit by digit. For each prefix that has been seen, this lists the digits that
/// followed it, and a digit is replaced according to its place in that list. The result therefore
/// shows only where two UUIDs first differ.
#[derive(Default)]
pub(super) struct Uuids(HashMap<String, Vec<char>>);

impl Uuids {
    pub(super) fn replace_in(&mut self, mut rest: &str) -> String {
        let mut done = String::new();
        while let Some(next) = rest.chars().next() {
            let is_part = |byte: &u8| byte.is_ascii_hexdigit() || *byte == b'-';
            let run = &rest[..rest.bytes().take(36).take_while(is_part).count()];
            let has_prefix = ["GPU-", "MIG-", "gpu-", "mig-"].iter().any(|it| done.ends_with(it));
            let is_whole = run.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
            if is_whole || has_prefix && run.len() >= FEWEST_DIGITS {
                done.extend(
                    run.char_indices().map(|(at, digit)| self.digit_after(&run[..at], digit)),
                );
                rest = &rest[run.len()..];
            } else {
                done.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        done
    }

    fn digit_after(&mut self, start: &str, digit: char) -> char {
        if digit == '-' {
            return digit;
        }
        let seen = self.0.entry(start.to_owned()).or_default();
        if !seen.contains(&digit) {
            seen.push(digit);
        }
        let place = seen.iter().take_while(|&&earlier| earlier != digit).count();
        b"abcdef0123456789"[place % 16].into()
    }
}
