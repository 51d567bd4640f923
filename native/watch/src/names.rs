//! Matches the names of functions and kernels that the user allows to use any stream.

use std::fmt;
use std::str::FromStr;

/// The name of a driver function or a kernel, in which `*` stands for any text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern(String);

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let valid = |c: char| c.is_alphanumeric() || "_:$*".contains(c);
        if text.is_empty() || !text.chars().all(valid) {
            return Err(format!(
                "{text:?} is not a name such as cuMemcpyDtoH, demo::fill or thrust::*, \
                 without template arguments or parameters"
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Pattern {
    /// Whether this names the driver function or the kernel of a call. A function's `_v2` and
    /// `_ptsz`, and a kernel's outer namespaces, may be left out.
    pub(crate) fn matches(&self, function: &str, symbol: Option<&str>) -> bool {
        let stem = function.split('_').next().unwrap_or(function);
        let versioned = function.trim_end_matches("_ptsz").trim_end_matches("_ptds");
        // Only a pattern that starts with `cu` can name a function. Otherwise `*Kernel` would match
        // cuLaunchKernel, and so allow every launch.
        if self.0.starts_with("cu")
            && [function, versioned, stem].iter().any(|name| self.fits(name))
        {
            return true;
        }
        symbol.is_some_and(|symbol| {
            let parts = scoped_name(symbol);
            self.fits(symbol) || (0..parts.len()).any(|first| self.fits(&parts[first..].join("::")))
        })
    }

    fn fits(&self, name: &str) -> bool {
        crate::glob::matches(&self.0, name)
    }
}

/// The namespaces and name at the start of a mangled symbol. A kernel is never a member of a class, so
/// no template arguments come between them, and the callback needs no demangler.
fn scoped_name(symbol: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let Some(rest) = symbol.strip_prefix("_Z") else { return parts };
    let nested = rest.starts_with('N');
    let mut rest = &rest[usize::from(nested)..];
    while let Some((part, after)) = source_name(rest) {
        if !part.starts_with("_GLOBAL__N") {
            parts.push(part);
        }
        rest = if nested { after } else { "" };
    }
    parts
}

/// Splits off `4fill`, or `L4fill` for a static function.
fn source_name(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('L').unwrap_or(text);
    let (length, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn allows(pattern: &str, function: &str, symbol: Option<&str>) -> bool {
        pattern.parse::<Pattern>().unwrap().matches(function, symbol)
    }

    #[test]
    fn function_matches_in_all_its_forms_and_no_longer_name() {
        assert!(allows("cuMemcpyDtoH", "cuMemcpyDtoH_v2_ptds", None));
        assert!(allows("cuMemcpyDtoH_v2", "cuMemcpyDtoH_v2", None));
        assert!(allows("cuMemcpyDtoH_v2", "cuMemcpyDtoH_v2_ptds", None));
        assert!(!allows("*Kernel", "cuLaunchKernel", Some("fill")));
        assert!(allows("cuMem*Async", "cuMemsetD8Async_ptsz", None));
        assert!(!allows("cuMemcpyDtoH", "cuMemcpyDtoHAsync_v2", None));
    }

    #[test]
    fn kernel_matches_by_its_own_name_and_not_by_its_arguments() {
        let kernel = |pattern, symbol| allows(pattern, "cuLaunchKernel", Some(symbol));
        let fill = "_ZN5outer4demo4fillIN6thrust4pairEEEvPT_";
        for pattern in ["fill", "demo::fill", "outer::demo::fill", "outer::*", "f*l", fill] {
            assert!(kernel(pattern, fill), "{pattern}");
        }
        for pattern in ["fil", "ill", "demo", "outer::fill", "thrust::*", "fill*l"] {
            assert!(!kernel(pattern, fill), "{pattern}");
        }
        assert!(kernel("scale", "_ZL5scale6Matrix") && !kernel("Matrix", "_ZL5scale6Matrix"));
        assert!(kernel("demo::scale", "_ZN4demo12_GLOBAL__N_15scaleEPf"));
        assert!(kernel("plain_c", "plain_c") && !kernel("plain", "plain_c"));
    }

    #[test]
    fn whole_signature_is_refused_with_the_form_to_use() {
        assert!("fill<int>(int*)".parse::<Pattern>().unwrap_err().contains("demo::fill"));
        assert!("".parse::<Pattern>().is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn mangled_namespaces_are_recovered(parts in prop::collection::vec("[a-zé]{1,12}", 2..5)) {
            let mangled: String = parts.iter().map(|part| format!("{}{part}", part.len())).collect();
            let symbol = format!("_ZN{mangled}IiEEvPT_");
            prop_assert_eq!(scoped_name(&symbol), parts);
        }

        #[test]
        fn any_symbol_yields_only_its_own_text(symbol in "_ZN?[0-9LNEaé]{0,30}") {
            prop_assert!(scoped_name(&symbol).iter().all(|part| symbol.contains(part)));
        }
    }
}
