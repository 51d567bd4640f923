//! The environment variables that steer the driver's compiler.

/// Which of the variables that steer the driver's compiler are on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JitVariables {
    /// `CUDA_FORCE_PTX_JIT`: cubins are passed over.
    pub force_ptx_jit: bool,
    /// `CUDA_DISABLE_PTX_JIT`: PTX is not compiled.
    pub disable_ptx_jit: bool,
    /// `CUDA_DISABLE_JIT`: nothing is compiled.
    pub disable_jit: bool,
}

impl JitVariables {
    /// The variables' names, in the order of the fields.
    pub const NAMES: [&str; 3] = ["CUDA_FORCE_PTX_JIT", "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"];

    /// Reads them from an environment.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        let [force_ptx_jit, disable_ptx_jit, disable_jit] =
            Self::NAMES.map(|name| variable(name).is_some_and(|value| means_on(&value)));
        Self { force_ptx_jit, disable_ptx_jit, disable_jit }
    }

    /// Whether the driver may compile PTX.
    pub fn compiles_ptx(self) -> bool {
        !self.disable_ptx_jit && !self.disable_jit
    }

    /// The names of those that are on.
    pub fn names_of_those_on(self) -> Vec<&'static str> {
        let on = [self.force_ptx_jit, self.disable_ptx_jit, self.disable_jit];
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
