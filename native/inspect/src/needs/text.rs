//! Prints the answer of `needs` for people. The command line and Java both use this text.

use std::fmt::{self, Formatter};

use gpufacts_model::{inert, printable};

use super::file_name;
use super::report::{Install, Library, Need, Needs, Status};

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
        if !self.passed_over.is_empty() {
            writeln!(f, "Passed over:")?;
            for each in &self.passed_over {
                writeln!(f, "  {}: {}", inert(&each.path), inert(&each.reason))?;
            }
            writeln!(f)?;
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
        let answer = if self.loads { "loads" } else { "will not load" };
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
    fn conclusion(&self) -> String {
        let failing = self.libraries.iter().filter(|library| !library.loads).count();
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
            (0, _) if self.loads => "There is no native library to judge.".to_owned(),
            (0, _) => "None of the native libraries is for this platform.".to_owned(),
            (1, 0) => format!("The library loads.{cause}"),
            (all, 0) => format!("All {all} libraries load.{cause}"),
            (1, _) => format!("The library will not load.{cause}"),
            (all, _) => format!("{failing} of {all} libraries will not load.{cause}"),
        }
    }

    /// One line that says what keeps the libraries from loading, unless they load.
    pub fn obstacle(&self) -> Option<String> {
        let mut failing = self.libraries.iter().filter(|library| !library.loads);
        let Some(first) = failing.next() else { return (!self.loads).then(|| self.conclusion()) };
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
