//! Prints the answer of `needs` for people. The command line and Java both use this text.

use std::fmt::{self, Formatter};

use gpufacts_model::{inert, printable};

use super::report::{Install, Library, Need, Needs, PassedOver, Status};
use crate::binary::names::file_name;

impl fmt::Display for Status {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Found => "found",
            Self::Bundled => "bundled",
            Self::Missing => "missing",
            Self::TooOld => "too old",
            Self::Broken => "broken",
        })
    }
}

impl fmt::Display for Needs {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.libraries.iter().try_for_each(|library| writeln!(f, "{library}"))?;
        let remarks = self.problems.iter().chain(&self.notes).cloned().chain(self.searched());
        let remarks: Vec<String> = remarks.chain(set_aside(&self.passed_over)).collect();
        if !remarks.is_empty() {
            writeln!(f, "{}\n", remarks.join("\n"))?;
        }
        if !self.install.is_empty() {
            writeln!(f, "What to do:")?;
            self.install.iter().try_for_each(|install| writeln!(f, "{install}"))?;
            writeln!(f)?;
        }
        f.write_str(&self.conclusion())
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let answer = match (self.loads, self.unknown) {
            (true, _) => "loads",
            (_, true) => "cannot tell",
            _ => "will not load",
        };
        writeln!(f, "{}: {answer}", inert(&self.path))?;
        self.problem.iter().try_for_each(|problem| writeln!(f, "  {}", inert(problem)))?;
        for need in self.needs.iter().filter(|need| need.fault.is_some()) {
            write!(f, "  {:8} {}", need.status, inert(&need.name))?;
            if need.needed_by != self.path {
                write!(f, ", for {}", inert(file_name(&need.needed_by)))?;
            }
            match need.remedy.as_ref().filter(|_| !need.blocks) {
                Some(remark) => writeln!(f, ". {}", printable(remark))?,
                None => writeln!(f)?,
            }
        }
        for status in [Status::Bundled, Status::Found] {
            let names = names(self.needs.iter().filter(|need| need.status == status));
            if !names.is_empty() {
                writeln!(f, "  {status:8} {}", inert(&names.join(", ")))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Install {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "  {}", inert(&self.product))?;
        if self.libraries != [self.product.as_str()] {
            write!(f, ", for {}", inert(&self.libraries.join(", ")))?;
        }
        write!(f, "\n    {}", in_lines(&printable(&self.remedy)))
    }
}

/// The one line about the files that were set aside, if there are any.
pub(crate) fn set_aside(files: &[PassedOver]) -> Option<String> {
    let subject = match files.len() {
        0 => return None,
        1 => return Some(inert(&format!("{} was set aside. {}", files[0].path, files[0].reason))),
        count => format!("{count} files were"),
    };
    let left_out = match files.iter().filter(|file| file.ignored).count() {
        0 => String::new(),
        count => format!(", {count} of them by --ignore"),
    };
    Some(format!("{subject} set aside{left_out}. --json lists each with its reason."))
}

/// Puts each command on a line of its own.
fn in_lines(remedy: &str) -> String {
    remedy
        .replace(": `", ":\n      `")
        .replace(", or `", ", or\n      `")
        .replace("`. ", "`.\n    ")
}

fn names<'all>(needs: impl Iterator<Item = &'all Need>) -> Vec<&'all str> {
    needs.map(|need| need.name.as_str()).collect()
}

impl Needs {
    /// A line for each library that a search has found or refused.
    pub(crate) fn searched(&self) -> impl Iterator<Item = String> {
        let found = self
            .supplied
            .iter()
            .map(|it| format!("The search found {} ({}).", it.path, it.found_through));
        let refused =
            self.refused.iter().map(|it| format!("The search refused {}. {}", it.path, it.reason));
        found.chain(refused).map(|line| inert(&line))
    }

    fn conclusion(&self) -> String {
        let failing = self.libraries.iter().filter(|it| !it.loads && !it.unknown).count();
        let is_drivers = |install: &Install| install.product == super::products::DRIVER;
        let mut needs = self.libraries.iter().flat_map(|library| &library.needs);
        let only_driver = self.install.iter().all(is_drivers)
            && needs.all(|need| !need.blocks || need.status == Status::Missing)
            && self.libraries.iter().all(|library| library.problem.is_none());
        let cause = match failing {
            0 if self.lacks_driver => {
                " Only the driver is missing, and nothing runs on a GPU without it."
            }
            1.. if only_driver => " Only the driver is missing.",
            _ => "",
        };
        match (self.libraries.len(), failing) {
            (0, _) if self.passed_over.is_empty() => {
                "No native library was found, so nothing was judged.".to_owned()
            }
            (0, _) => "Every native library was set aside, so nothing was judged.".to_owned(),
            (_, 0) if !self.problems.is_empty() => {
                "The libraries that were judged load, but the application will not work.".to_owned()
            }
            (_, 0) if !self.loads => "gpufacts cannot tell whether the libraries load.".to_owned(),
            (1, 0) => format!("The library loads.{cause}"),
            (all, 0) => format!("All {all} libraries load.{cause}"),
            (1, _) => format!("The library will not load.{cause}"),
            (all, _) => format!("{failing} of {all} libraries will not load.{cause}"),
        }
    }

    /// One line that says what keeps the libraries from loading, unless they load.
    pub fn obstacle(&self) -> Option<String> {
        match self.failure() {
            _ if self.loads => None,
            None if self.problems.is_empty() => Some(self.conclusion()),
            failure => {
                Some(self.problems.iter().cloned().chain(failure).collect::<Vec<_>>().join(" "))
            }
        }
    }

    /// One line about the single libraries that will not load, if there are any.
    pub(crate) fn failure(&self) -> Option<String> {
        let mut failing = self.libraries.iter().filter(|it| !it.loads && !it.unknown);
        let first = failing.next()?;
        let others = match failing.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let mut line = format!("{}{others} will not load.", file_name(&first.path));
        let products: Vec<&str> = self.install.iter().map(|it| it.product.as_str()).collect();
        if !products.is_empty() {
            line += &format!(" The loader finds no usable copy of: {}.", products.join(", "));
        }
        line.extend(first.problem.iter().map(|problem| format!(" {problem}")));
        Some(inert(&line))
    }
}
