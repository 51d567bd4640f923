//! The platforms on which CUDA runs, and which of them a file was built for.

use std::str::FromStr;
use std::{env, fmt};

/// An operating system on a processor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Platform {
    /// Linux on x86-64.
    LinuxX86_64,
    /// Linux on 64-bit Arm.
    LinuxAarch64,
    /// Windows on x86-64.
    WindowsX86_64,
}

impl Platform {
    /// The platform of a system and a processor as Rust names them, if CUDA runs there.
    pub fn of(system: &str, cpu: &str) -> Option<Self> {
        match (system, cpu) {
            ("linux", "x86_64") => Some(Self::LinuxX86_64),
            ("linux", "aarch64") => Some(Self::LinuxAarch64),
            ("windows", "x86_64") => Some(Self::WindowsX86_64),
            _ => None,
        }
    }

    /// This machine's platform, if CUDA runs there.
    pub fn host() -> Option<Self> {
        Self::of(env::consts::OS, env::consts::ARCH)
    }

    pub(crate) fn cpu(self) -> &'static str {
        if self == Self::LinuxAarch64 { "aarch64" } else { "x86_64" }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = if *self == Self::WindowsX86_64 { "windows" } else { "linux" };
        write!(f, "{system}-{}", self.cpu())
    }
}

gpufacts_model::serialize_as_text!(Platform);

/// Reads our own spelling, and those of Docker (`linux/arm64`) and Maven (`linux-aarch_64`).
impl FromStr for Platform {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let (system, cpu) = lower.split_once(['-', '/']).unwrap_or_default();
        let cpu = match cpu {
            "amd64" | "x64" | "x86-64" => "x86_64",
            "arm64" | "arm64/v8" | "aarch_64" => "aarch64",
            other => other,
        };
        let known = "linux-x86_64, linux-aarch64 and windows-x86_64";
        Self::of(system, cpu).ok_or_else(|| format!("{text:?} is none of {known}"))
    }
}

/// What a file was built for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Built {
    For(Platform),
    /// Linux with musl in place of glibc, as on Alpine.
    ForMusl(Platform),
    /// A platform without CUDA, which the text names.
    Elsewhere(&'static str),
    /// No loader takes it: it is PTX, a fatbin, an object file or the like.
    Anywhere,
}

impl Built {
    pub(crate) const MAC: Self = Self::Elsewhere("macOS");

    pub(crate) fn is_other_than(self, platform: Platform) -> bool {
        self != Self::Anywhere && self != Self::For(platform)
    }
}

impl fmt::Display for Built {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::For(platform) => platform.fmt(f),
            Self::ForMusl(platform) => write!(f, "{platform} with musl"),
            Self::Elsewhere(platform) => f.write_str(platform),
            Self::Anywhere => f.write_str("any platform"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_platform_is_read_as_docker_and_maven_spell_it() {
        for text in ["linux-aarch64", "linux/arm64", " Linux-aarch_64", "linux/arm64/v8"] {
            assert_eq!(text.parse(), Ok(Platform::LinuxAarch64));
        }
        assert_eq!("windows/amd64".parse::<Platform>().unwrap().to_string(), "windows-x86_64");
        assert!("macos-arm64".parse::<Platform>().unwrap_err().contains("linux-x86_64"));
    }
}
