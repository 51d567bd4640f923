//! Stores versions, UUIDs and paths as the text that they display.

use std::path::Path;

use serde::Serializer;

/// Serialises a path as text. serde itself refuses a path that is not UTF-8, and a report must not
/// fail over one.
pub(crate) fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

pub(crate) fn as_optional_text<S: Serializer>(
    path: &Option<std::path::PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match path {
        Some(path) => as_text(path, serializer),
        None => serializer.serialize_none(),
    }
}

/// Serialises a type as the text that it displays, and reads it back with a function from `&str` to
/// an `Option`.
macro_rules! stored_as_text {
    ($type:ty, $read:expr) => {
        $crate::serialize_as_text!($type);

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let (text, read): (String, fn(&str) -> Option<Self>) =
                    (serde::Deserialize::deserialize(from)?, $read);
                read(&text).ok_or_else(|| {
                    serde::de::Error::custom(format!("\"{text:.40}\" is no {}", stringify!($type)))
                })
            }
        }
    };
}
pub(crate) use stored_as_text;

/// Serialises each type as the text that it displays.
#[macro_export]
macro_rules! serialize_as_text {
    ($($type:ty),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}
