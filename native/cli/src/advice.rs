//! What to do next, which a command prints below an error.

use std::error::Error;
use std::fmt;
use std::io::{self, ErrorKind};

use gpufacts::{ScanError, Unread, UnreadableSubject};

use crate::output::printable;

/// The advice for a program that a command was to run, and could not start.
pub(crate) const NAME_A_PROGRAM: &str =
    "After --, name a program that is on PATH, or give its path.";

/// An error's message, with the step that should get the user past it.
#[derive(Debug)]
struct Advised {
    cause: String,
    advice: &'static str,
}

impl fmt::Display for Advised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl Error for Advised {}

/// Makes an error that [`message`] prints with this advice.
pub(crate) fn advised(cause: impl ToString, advice: &'static str) -> io::Error {
    io::Error::other(Advised { cause: cause.to_string(), advice })
}

/// The text for standard error: a line with the cause, and a line with the advice if there is any.
pub(crate) fn message(error: &io::Error) -> String {
    let cause = printable(&error.to_string());
    match error.get_ref().and_then(|inner| inner.downcast_ref::<Advised>()) {
        Some(Advised { advice, .. }) => format!("gpufacts: {cause}\n{advice}"),
        None => format!("gpufacts: {cause}"),
    }
}

/// Adds advice to an error about what `--from` or `--root` names.
pub(crate) fn for_subject(error: UnreadableSubject) -> io::Error {
    let advice = match error {
        UnreadableSubject::Root(_) => {
            "Give --root a folder that holds an image, or its tar file. For an image's name, \
             `docker save -o image.tar NAME` writes that file."
        }
        UnreadableSubject::Report(_) => {
            "Give --from a whole, readable file that `gpufacts report -o FILE` saved."
        }
    };
    advised(error, advice)
}

/// Adds advice to an error of `check`, `needs` or `pick`, which all have `--ignore`.
pub(crate) fn for_scan(error: ScanError) -> io::Error {
    if let Some(unread) = Unread::of(&error.cause) {
        return advised(error, unread.advice());
    }
    let advice = match error.cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            "Check the path. A relative path starts from the current folder."
        }
        ErrorKind::PermissionDenied => "Run the command as a user who may read that path.",
        ErrorKind::Unsupported => {
            "gpufacts can judge Windows, and Linux with glibc on x86-64 or aarch64."
        }
        _ => {
            "If the file is damaged, fetch or build it again. Otherwise take it off the command \
             line, or leave it out with --ignore GLOB."
        }
    };
    advised(error, advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_follows_the_cause_on_a_line_that_the_cause_cannot_forge() {
        assert_eq!(message(&advised("a\nb", "Do this.")), "gpufacts: a\\nb\nDo this.");
        assert_eq!(message(&io::Error::other("a\nb")), "gpufacts: a\\nb");
    }

    #[test]
    fn only_a_file_that_was_read_is_called_damaged() {
        let advice = |kind: ErrorKind| {
            message(&for_scan(ScanError { path: "a".into(), cause: kind.into() }))
        };
        assert!(advice(ErrorKind::InvalidData).contains("damaged"));
        assert!(advice(ErrorKind::NotFound).contains("Check the path"));
        assert!(advice(ErrorKind::PermissionDenied).contains("may read"));
    }

    #[test]
    fn a_package_that_is_not_read_is_not_called_damaged() {
        let text = message(&for_scan(ScanError { path: "a".into(), cause: Unread::Deb.into() }));
        assert!(text.contains("\nUnpack it with `dpkg-deb") && !text.contains("damaged"), "{text}");
    }
}
