//! Reads this process's environment variables.

/// The variable's value, with any bytes that are not text replaced.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
