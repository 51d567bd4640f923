//! The forms that are not read, and how to get at the files in each.

use std::io::{self, ErrorKind};

use super::names::{has_extension, is_named_like_code};

/// Something that holds libraries or leads to them, in a form that is not read. It need not be
/// damaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unread {
    /// A `.conda` file.
    #[error("a conda package, which gpufacts does not open")]
    Conda,
    /// A `.deb` file.
    #[error("a Debian package, which gpufacts does not open")]
    Deb,
    /// An `.rpm` file.
    #[error("an RPM package, which gpufacts does not open")]
    Rpm,
    /// An `.xz` file.
    #[error("compressed with xz, which gpufacts does not unpack")]
    Xz,
    /// A `.bz2` file, as conda's older packages are.
    #[error("compressed with bzip2, which gpufacts does not unpack")]
    Bzip2,
    /// A `pom.xml`.
    #[error("a Maven project, whose dependencies gpufacts does not fetch")]
    MavenProject,
    /// A `build.gradle`.
    #[error("a Gradle project, whose dependencies gpufacts does not fetch")]
    GradleProject,
    /// Text such as `org.jcuda:jcuda:12.0.0`.
    #[error("no such file, and gpufacts does not fetch Maven coordinates")]
    Coordinates,
    /// Text such as `nvidia/cuda:12.4`.
    #[error("no such file, and gpufacts does not fetch an image by its name")]
    ImageName,
    /// Text such as `https://example.org/app.jar`.
    #[error("no such file, and gpufacts does not download")]
    Url,
}

impl Unread {
    /// The one that an error holds, if any.
    pub fn of(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }

    /// How to get at the files, in whole sentences.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Conda => "Unpack it with `cph extract FILE --dest FOLDER`, and name that folder.",
            Self::Deb => "Unpack it with `dpkg-deb -x FILE FOLDER`, and name that folder.",
            Self::Rpm => {
                "Unpack it with `rpm2cpio FILE | cpio -id` in an empty folder, and name that folder."
            }
            Self::Xz => "Unpack it with `xz -dk FILE`, and name the file that this writes.",
            Self::Bzip2 => "Unpack it with `bzip2 -dk FILE`, and name the file that this writes.",
            Self::MavenProject => {
                "Run `mvn dependency:copy-dependencies`, and name the folder target/dependency."
            }
            Self::GradleProject => {
                "Run `gradle installDist`, a task of the application plugin, and name the folder \
                 build/install. Or name the project's runtime class path."
            }
            Self::Coordinates => {
                "Fetch the jar with `mvn dependency:copy -DoutputDirectory=lib \
                 -Dartifact=GROUP:ARTIFACT:VERSION`, and name the folder lib. For a jar with a \
                 classifier, add `:jar:CLASSIFIER` after the version."
            }
            Self::ImageName => {
                "Save the image with `docker save -o image.tar NAME`, and give that file to --root."
            }
            Self::Url => "Download the file, and name the copy.",
        }
    }
}

impl From<Unread> for io::Error {
    fn from(unread: Unread) -> Self {
        let kind = match unread {
            Unread::Coordinates | Unread::ImageName | Unread::Url => ErrorKind::NotFound,
            _ => ErrorKind::InvalidInput,
        };
        Self::new(kind, unread)
    }
}

/// The error for a package that may hold libraries and is of a kind that is not read. `head` is
/// the file's first 32 bytes or more.
///
/// Ask before other readers do, since a conda package is a zip file and Debian's is an `ar` archive.
pub(crate) fn unread_kind(name: &str, head: &[u8]) -> Option<io::Error> {
    let holds_code = || {
        let (inner, _) = name.rsplit_once('.').unwrap_or_default();
        has_extension(name, &["txz", "tbz", "tbz2"])
            || has_extension(inner, &["tar"])
            || is_named_like_code(inner)
    };
    let unread = match head {
        [b'P', b'K', 3, 4, ..] if has_extension(name, &["conda"]) => Unread::Conda,
        _ if head.starts_with(b"!<arch>\ndebian-binary") => Unread::Deb,
        [0xed, 0xab, 0xee, 0xdb, ..] => Unread::Rpm,
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] if holds_code() => Unread::Xz,
        [b'B', b'Z', b'h', b'1'..=b'9', ..] if holds_code() => Unread::Bzip2,
        _ => return None,
    };
    Some(unread.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_refused_but_compressed_data_is_not() {
        let kind = |name, head: &[u8]| unread_kind(name, head).and_then(|it| Unread::of(&it));
        assert_eq!(kind("a.conda", b"PK\x03\x04"), Some(Unread::Conda));
        assert_eq!(kind("a.deb", b"!<arch>\ndebian-binary   "), Some(Unread::Deb));
        assert_eq!(kind("a.rpm", b"\xed\xab\xee\xdb"), Some(Unread::Rpm));
        assert_eq!(kind("cudnn.tar.xz", b"\xfd7zXZ\0"), Some(Unread::Xz));
        assert_eq!(kind("liba.so.bz2", b"BZh9"), Some(Unread::Bzip2));
        assert_eq!(kind("words.txt.bz2", b"BZh9"), None);
        assert_eq!(kind("liba.a", b"!<arch>\n/   "), None);
        assert_eq!(kind("a.jar", b"PK\x03\x04"), None);
    }
}
