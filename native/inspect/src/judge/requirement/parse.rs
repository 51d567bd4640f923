//! Reads the line of text in which a requirement is written.

use std::str::FromStr;

use gpufacts_model::cards::Feature;
use gpufacts_model::{ComputeCapability, CudaVersion, DriverRelease};

use super::Requirement;
use crate::fatbin::{Kind, Suffix, Target};

const LONGEST: usize = 4096;
const FORMS: &str = "cuda=12.4, capability>=7.5, memory>=16GiB, driver>=535, gpus>=2, a feature such as bf16, \
                     or a target such as sm_80 or compute_90";

/// A requirement's text cannot be read. The message names the item.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequirement(String);

impl FromStr for Requirement {
    type Err = BadRequirement;

    fn from_str(text: &str) -> Result<Self, BadRequirement> {
        if text.len() > LONGEST {
            return Err(BadRequirement(format!("a requirement may have at most {LONGEST} bytes")));
        }
        let mut requirement = Self::default();
        let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        let mut items = text.split(',').filter(|item| !item.chars().all(is_blank)).peekable();
        if items.peek().is_none() {
            return Err(BadRequirement(format!(
                "the requirement is empty; its items can be {FORMS}"
            )));
        }
        for item in items {
            let complain =
                |what: &str| BadRequirement(format!("the item {:?} {what}", item.trim()));
            let (cuda, plain) = (requirement.cuda, item.replace(is_blank, "").to_ascii_lowercase());
            requirement
                .add(&plain)
                .ok_or_else(|| complain(&format!("is none of these: {FORMS}")))?;
            if cuda.is_some() && cuda != requirement.cuda {
                return Err(complain("names a second CUDA, and a build has only one"));
            }
        }
        Ok(requirement)
    }
}

impl Requirement {
    fn add(&mut self, item: &str) -> Option<()> {
        match (item.split_once(">="), item.strip_prefix("cuda=")) {
            (Some(("capability", value)), _) => {
                self.capability = self.capability.max(Some(least_capability(value)?))
            }
            (Some(("memory", value)), _) => {
                self.memory_bytes = self.memory_bytes.max(Some(bytes(value)?))
            }
            (Some(("gpus", value)), _) => {
                self.gpus = self.gpus.max(value.parse().ok().filter(|&it| it > 0)?)
            }
            (Some(("driver", value)), _) => {
                self.driver = self.driver.take().max(Some(value.parse::<DriverRelease>().ok()?));
            }
            (None, Some(value)) => {
                // No toolkit comes near 100, so such a number is a driver's or a capability's.
                self.cuda = Some(
                    value.parse::<CudaVersion>().ok().filter(|it| (1..100).contains(&it.major))?,
                );
            }
            _ => match Feature::named(item) {
                Some(feature) => self.features.push(feature),
                None => self.targets.push(target(item)?),
            },
        }
        Some(())
    }
}

/// A lower limit is often a major number alone, such as 8 or 12. A larger number is read as 86 is.
fn least_capability(text: &str) -> Option<ComputeCapability> {
    match text.parse() {
        Ok(major @ 1..20) => Some(ComputeCapability::new(major, 0)),
        _ => text.parse().ok(),
    }
}

fn bytes(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let unit: u32 = match unit {
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        _ => return None,
    };
    Some((number.parse::<f64>().ok().filter(|it| *it > 0.0)? * f64::from(unit)) as u64)
}

fn target(item: &str) -> Option<Target> {
    let kind = match item.split_once('_')? {
        ("sm", _) => Kind::Cubin,
        ("compute", _) => Kind::Ptx,
        _ => return None,
    };
    let suffix = Suffix::of(item);
    let capability = item.parse::<ComputeCapability>().ok().filter(|it| it.minor < 10)?;
    Some(Target { kind, number: 10 * capability.major + capability.minor, suffix, ptx: None })
}
