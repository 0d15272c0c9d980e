//! A module's `__device__` and `__constant__` variables: their symbols, and which of them can change.

use crate::kernel::compiling::image::{self, Variable};
use crate::kernel::compiling::linking::is_of_device_runtime;
use crate::kernel::signature::declarations::{self, Variable as Declared};
use crate::kernel::signature::names::{source_name, variable_symbol};
use crate::types::{Result, ensure};

const LIBRARIES: [&str; 7] = ["cuda::", "cudagst::", "cooperative_groups::", "nv::", "cub::", "thrust::", "std::"];

/// Who can change a module's variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::kernel) enum ChangedBy {
    Nobody,
    Host,
    Kernels,
}

pub(in crate::kernel) struct Variables {
    /// Each with its name in the source. `None` if the image is compressed.
    all: Option<Vec<(String, Variable)>>,
}

/// `texts` are the sources, as far as they are known.
fn is_mutable(name: &str, symbol: &str, texts: &[&str]) -> bool {
    let last = name.rsplit("::").next().and_then(|last| last.split('<').next()).unwrap_or(name);
    // A function's own variable has the whole function in its name.
    !LIBRARIES.iter().any(|prefix| name.starts_with(prefix))
        && !symbol.contains("_ZZN7cudagst")
        && !is_of_device_runtime(symbol)
        && match declarations::variable(texts, last) {
            // The compiler's own, such as strings and tables, have reserved names.
            Declared::Unmentioned => !["$", ".", "__"].iter().any(|prefix| name.starts_with(prefix)),
            found => found == Declared::Mutable,
        }
}

impl Variables {
    pub(in crate::kernel) fn of(image: &[u8]) -> Self {
        let named = |variable: Variable| (source_name(&variable.symbol), variable);
        Self { all: image::symbols(image).ok().map(|symbols| symbols.variables.into_iter().map(named).collect()) }
    }

    /// The name of one of the user's that a kernel or the host can change.
    pub(in crate::kernel) fn find_mutable(&self, texts: &[&str], is_constant: bool) -> Option<&str> {
        let mut of_kind = self.all.iter().flatten().filter(|(_, variable)| variable.is_constant == is_constant);
        of_kind.find(|(name, variable)| is_mutable(name, &variable.symbol, texts)).map(|(name, _)| &**name)
    }

    pub(in crate::kernel) fn changed_by(&self, texts: &[&str]) -> ChangedBy {
        if self.all.is_none() || self.find_mutable(texts, false).is_some() {
            ChangedBy::Kernels
        } else if self.find_mutable(texts, true).is_some() {
            ChangedBy::Host
        } else {
            ChangedBy::Nobody
        }
    }

    /// The symbol of a variable of internal linkage has more in it than the name.
    pub(in crate::kernel) fn symbol(&self, name: &str) -> Result<String> {
        let is_called = |(known, variable): &&(String, Variable)| known == name || variable.symbol == name;
        let found: Vec<_> = self.all.iter().flatten().filter(is_called).map(|(_, it)| &*it.symbol).collect();
        ensure!(
            found.len() < 2,
            NOT_FOUND,
            "several variables are called {name:?}; ask for one of: {}",
            found.join(", ")
        );
        Ok(found.first().map_or_else(|| variable_symbol(name), |symbol| symbol.to_string()))
    }
}
