//! The environment variables that steer the driver's compiler.

/// Which of the variables that steer the driver's compiler are on and have an effect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JitVariables {
    /// The two variables that make the driver pass over cubins.
    force: [bool; 2],
    /// The two variables that keep it from compiling PTX.
    disable: [bool; 2],
}

impl JitVariables {
    /// The variables' names, in the order of the fields. Each `_PTX_` variable comes before the
    /// general one that it overrides.
    pub const NAMES: [&str; 4] =
        ["CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT", "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"];

    /// Reads them from an environment.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        let [force_ptx, force, disable_ptx, disable] =
            Self::NAMES.map(|name| variable(name).map(|value| means_on(&value)));
        // A general variable counts beside a PTX one that is on, since a remedy must unset both.
        let pair = |ptx: Option<bool>, general: Option<bool>| {
            [ptx == Some(true), general == Some(true) && ptx != Some(false)]
        };
        Self { force: pair(force_ptx, force), disable: pair(disable_ptx, disable) }
    }

    /// Whether the driver passes over the cubins in a container.
    pub fn forces_ptx(self) -> bool {
        self.force.contains(&true)
    }

    /// Whether the driver may compile PTX.
    pub fn compiles_ptx(self) -> bool {
        !self.disable.contains(&true)
    }

    /// These variables without the two that force PTX.
    pub fn unforced(self) -> Self {
        Self { force: [false; 2], ..self }
    }

    /// The names of those that are on.
    pub fn names_of_those_on(self) -> Vec<&'static str> {
        let on = self.force.into_iter().chain(self.disable);
        Self::NAMES.into_iter().zip(on).filter_map(|(name, is_on)| is_on.then_some(name)).collect()
    }
}

/// NVIDIA documents 1 for on and 0 for off. The driver reads the value as C's `atoi` does, so a 1
/// with a carriage return from a Windows file is on too, while `2` and `true` are off.
fn means_on(value: &str) -> bool {
    let value = value.trim_ascii_start();
    let unsigned = value.strip_prefix('+').unwrap_or(value);
    let digits = unsigned.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.trim_start_matches('0') == "1"
}
